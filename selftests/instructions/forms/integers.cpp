#include <algorithm>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

__extension__ using Wrapping = unsigned __int128;

Int absolute(Int value) { return value < 0 ? -value : value; }

Int saturated(const Query& q, Int value) { return q.has("sat") ? q.type('d').clamp(value) : value; }
Int rectified(const Query& q, Int value) { return q.has("relu") && value < 0 ? 0 : value; }

// The part of a * b that the form asks for, as a value of the result's type.
Int product(const Query& q) {
  const bool has_24_bits = q.form.words[0].ends_with("24");
  const Type factor{has_24_bits ? 24 : q.type('a').bits, q.type('a').is_signed};
  const Wrapping whole = static_cast<Wrapping>(factor.integer(q.bits('a'))) *
                         static_cast<Wrapping>(factor.integer(q.bits('b')));
  const int high_part = has_24_bits ? 16 : factor.bits;
  return q.type('d').integer(static_cast<Bits>(q.has("hi") ? whole >> high_part : whole));
}

Expected add(const Query& q) { return saturated(q, q.integer('a') + q.integer('b')); }
Expected sub(const Query& q) { return saturated(q, q.integer('a') - q.integer('b')); }
Expected mad(const Query& q) { return saturated(q, product(q) + q.integer('c')); }
Expected sad(const Query& q) { return q.integer('c') + absolute(q.integer('a') - q.integer('b')); }
Expected min(const Query& q) { return rectified(q, std::min(q.integer('a'), q.integer('b'))); }
Expected max(const Query& q) { return rectified(q, std::max(q.integer('a'), q.integer('b'))); }

// Element `index` of a register that is cut into pieces of `bits`.
Int piece(const Query& q, char name, int bits, int index) {
  return Type{bits, q.type(name).is_signed}.integer(q.bits(name) >> (bits * index));
}

Expected dot_product(const Query& q) {
  const int count = q.has("dp4a") ? 4 : 2;
  Int sum = q.bits('c');
  for (int i = 0; i < count; ++i) {
    sum += piece(q, 'a', 32 / count, i) * piece(q, 'b', 8, q.has("hi") ? i + 2 : i);
  }
  return sum;
}

Expected byte_differences(const Query& q) {
  Int result = q.has("add") ? q.bits('c') : 0;
  for (int i = 0; i < 4; ++i) {
    result += absolute(piece(q, 'a', 8, i) - piece(q, 'b', 8, i)) << (q.has("add") ? 0 : 8 * i);
  }
  return result;
}

// `e` is the carry flag before, and `q` is the flag after.
Expected with_carry(const Query& q) {
  const std::string& name = q.form.words[0];
  const Type& type = q.type('d');
  const Int carry = name.ends_with('c') ? q.bits('e') : 0;
  Int exact = Int{q.bits('a')} + q.bits('b') + carry;
  if (name.starts_with("sub")) exact = Int{q.bits('a')} - q.bits('b') - carry;
  if (name.starts_with("mad")) exact = (product(q) & type.mask()) + q.bits('c') + carry;
  if (q.result == 'd') return exact;
  return q.has("cc") ? exact < 0 || exact > type.mask() : q.bits('e');
}

void add_carries(Table& table) {
  const auto adding = [](const std::string& code) {
    return "selp.u32 %r0, 1, 0, e; add.cc.u32 %r0, %r0, 0xFFFFFFFF; " + code + " addc.u32 q, 0, 0;";
  };
  table.add({
      {"<add.cc|addc|addc.cc>.<u32|s32|u64|s64>", "d q:u32 a b e:pred", with_carry, 80,
       adding("$op d, a, b;")},
      {"<mad.lo.cc|mad.hi.cc|madc.lo|madc.hi|madc.lo.cc|madc.hi.cc>.<u32|s32|u64|s64>",
       "d q:u32 a b c e:pred", with_carry, 80, adding("$op d, a, b, c;")},
      {"<sub.cc|subc|subc.cc>.<u32|s32|u64|s64>", "d q:u32 a b e:pred", with_carry, 80,
       "selp.u32 %r0, 1, 0, e; sub.cc.u32 %r0, 0, %r0; $op d, a, b; subc.u32 q, 0, 0; "
       "neg.s32 q, q;"},
  });
}

}  // namespace

void add_integers(Table& table) {
  table.add({
      {"add.<int>", "d a b", add},
      {"add.sat.s32", "d a b", add},
      {"sub.<int>", "d a b", sub},
      {"sub.sat.s32", "d a b", sub},
      {"mul.<lo|hi>.<int>", "d a b", product},
      {"mul.wide.<u16|u32|s16|s32>", "d:wide a b", product},
      {"mul24.<lo|hi>.<u32|s32>", "d a b", product},
      {"mad.<lo|hi>.<int>", "d a b c", mad},
      {"mad.wide.<u16|u32|s16|s32>", "d:wide a b c:wide", mad},
      {"mad24.<lo|hi>.<u32|s32>", "d a b c", mad},
      {"<mad|mad24>.hi.sat.s32", "d a b c", mad},
      {"sad.<int>", "d a b c", sad},
      // The ISA would let a quotient round down, but compilers count on its being truncated.
      {"div.<int>", "d a b~nonzero",
       [](const Query& q) { return q.integer('a') / q.integer('b'); }},
      {"rem.<int>", "d a b~nonzero",
       [](const Query& q) { return q.integer('a') % q.integer('b'); }},
      {"abs.<signed>", "d a", [](const Query& q) { return absolute(q.integer('a')); }},
      {"neg.<signed>", "d a", [](const Query& q) { return -q.integer('a'); }},
      {"min.<int>", "d a b", min},
      {"max.<int>", "d a b", max},
      {"<dp4a|dp2a.lo|dp2a.hi>.<u32|s32>.<u32|s32>", "d a:first b c", dot_product},
      {"vabsdiff4.<u32.u32.u32|s32.s32.s32><|.add>", "d a b c", byte_differences},
  });
  add_carries(table);
  table.add({
      {"add.<u16x2|s16x2>", "d a b", add, 90},
      {"min.<u16x2|s16x2|relu.s16x2|relu.s32>", "d a b", min, 90},
      {"max.<u16x2|s16x2|relu.s16x2|relu.s32>", "d a b", max, 90},
  });
}

}  // namespace kc::isa
