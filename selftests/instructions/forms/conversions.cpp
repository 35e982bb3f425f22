#include <algorithm>
#include <cmath>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

const std::string kIntegers = "<u8|u16|u32|u64|s8|s16|s32|s64>";

Expected integer_to_integer(const Query& q) {
  const Type to = type_named(q.form.words[q.form.words.size() - 2]);
  const Int value = type_named(q.form.words.back()).integer(q.bits('a'));
  return q.has("sat") ? to.clamp(value) : to.integer(static_cast<Bits>(value));
}

Expected integer_to_float(const Query& q) {
  return float_result(q, round_integer(q.integer('a'), q.target()));
}

Expected float_to_integer(const Query& q) {
  const Type& to = q.type('d');
  const double whole = round_to_whole(q.real('a'), q.form.rounding);
  if (std::isnan(whole)) return q.type('a').bits == 64 || to.bits == 64 ? to.sign() : 0;
  return to.clamp(static_cast<Int>(std::clamp(whole, -0x1p65, 0x1p65)));
}

Expected float_to_whole(const Query& q) {
  return float_result(q, round_real(round_to_whole(q.real('a'), q.form.rounding), q.target()));
}

Expected float_to_float(const Query& q) {
  // Of two sources, the first gives the upper half.
  const double value = q.real(q.form.operands.size() == 3 && q.element == 0 ? 'b' : 'a');
  const Type& to = q.type('d');
  Bits code = round_real(value, q.target());
  if (q.has("satfinite") && !std::isnan(value)) {
    code = (code & to.sign()) | std::min(code & ~to.sign(), to.max_finite());
  }
  return float_result(q, code);
}

Expected pack(const Query& q) {
  const Type piece = type_named(q.form.words[3]);
  const auto narrowed = [&](char name) { return piece.clamp(q.integer(name)) & piece.mask(); };
  const Int rest = piece.bits == 16 ? 0 : q.bits('c');
  return (rest << piece.bits | narrowed('a')) << piece.bits | narrowed('b');
}

void add_between_integers(Table& table) {
  for (const std::string& to : expand(kIntegers)) {
    for (const std::string& from : expand(kIntegers)) {
      const std::string types = std::string(".").append(to).append(".").append(from);
      const Type source = type_named(from);
      const auto fits = [&](Bits code) {
        return type_named(to).clamp(source.integer(code)) == source.integer(code);
      };
      // `.sat` is illegal where it could do nothing.
      const bool can_saturate =
          !fits(source.sign()) || !fits(source.sign() - 1) || !fits(source.mask());
      const std::string opcodes = (can_saturate ? "cvt<|.sat>" : "cvt") + types;
      table.add({opcodes, "d:first a", integer_to_integer});
      // Registers may be wider than the types.
      table.add({opcodes, "d:b64 a:b64", integer_to_integer});
    }
  }
}

void add_between_floats(Table& table) {
  const Oracle convert = float_to_float;
  table.add({
      {"cvt.<irnd><|.ftz><|.sat>.f32.f32", "d a", float_to_whole},
      {"cvt.<irnd><|.sat>.<f16.f16|f64.f64>", "d a", float_to_whole},
      {"cvt<|.ftz><|.sat>.<f32.f16|f32.f32|f64.f32>", "d:first a", convert},
      {"cvt<|.sat>.<f16.f16|f64.f16|f64.f64>", "d:first a", convert},
      {"cvt.<rnd><|.ftz><|.sat>.<f16.f32|f32.f64>", "d:first a", convert},
      {"cvt.<rnd><|.sat>.f16.f64", "d:first a", convert},
      {"cvt.<rn|rz>.<relu|satfinite|relu.satfinite>.<f16|bf16>.f32", "d:first a", convert},
      {"cvt.<rn|rz>.bf16.f32", "d:first a", convert},
      {"cvt.<rn|rz><|.relu><|.satfinite>.<f16x2|bf16x2>.f32", "d:first a b", convert},
      {"cvt.rna<|.satfinite>.tf32.f32", "d:first a", convert},
      {"cvt.f32.<f16|bf16>", "d:first a~every", convert},
      {"cvt.rn.satfinite<|.relu>.<e4m3x2|e5m2x2>.f32", "d:first a b", convert, 89},
      {"cvt.rn.satfinite<|.relu>.<e4m3x2|e5m2x2>.f16x2", "d:first a~every", convert, 89},
      {"cvt.rn<|.relu>.f16x2.<e4m3x2|e5m2x2>", "d:first a~every", convert, 89},
      {"cvt.<rn|rz><|.relu>.tf32.f32", "d:first a", convert, 90},
      {"cvt.<irnd>.bf16.bf16", "d a", float_to_whole, 90},
      {"cvt.<rm|rp|rn.ftz|rz.ftz|rm.ftz|rp.ftz>.bf16.f32", "d:first a", convert, 90},
      {"cvt.<rnd>.bf16.f64", "d:first a", convert, 90},
      {"cvt<|.rn|.rz|.rm|.rp>.<bf16.f16|f16.bf16>", "d:first a", convert, 90},
      {"cvt.<ftz.f32|f64|bf16>.bf16", "d:first a", convert, 90},
      {"cvt.<rnd>.<f32|ftz.f32|f64>.bf16", "d:first a", convert, 90},
  });
}

}  // namespace

void add_conversions(Table& table) {
  add_between_integers(table);
  table.add({
      {"cvt.pack.sat.<u16|s16>.s32", "d:b32 a b", pack},
      {"cvt.pack.sat.<u2|s2|u4|s4|u8|s8>.s32.b32", "d a:s32 b:s32 c", pack},
      {"cvt.<rnd><|.sat>.<f16|f32|f64>." + kIntegers, "d:first a", integer_to_float},
      {"cvt.<rnd>.ftz<|.sat>.f32." + kIntegers, "d:first a", integer_to_float},
      {"cvt.<irnd><|.sat>." + kIntegers + ".<f16|f32|f64>", "d:first a", float_to_integer},
      {"cvt.<irnd>.ftz<|.sat>." + kIntegers + ".f32", "d:first a", float_to_integer},
      {"cvt.<rnd>.bf16.<int>", "d:first a", integer_to_float, 90},
      {"cvt.<irnd>.<int>.bf16", "d:first a", float_to_integer, 90},
      // Next to bf16, ptxas takes no register that is wider than its type.
      {"cvt.<rnd>.bf16.<u8|s8>", "d:first a", integer_to_float, 90,
       ".reg .b8 i; cvt.u8.u16 i, a; $op d, i;"},
      {"cvt.<irnd>.<u8|s8>.bf16", "d:first a", float_to_integer, 90,
       ".reg .b8 i; $op i, a; cvt.u16.u8 d, i;"},
  });
  add_between_floats(table);
}

}  // namespace kc::isa
