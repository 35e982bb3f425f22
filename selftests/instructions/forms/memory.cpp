#include <fmt/core.h>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

// A place in memory that only this thread uses, at the address `%rd0`.
struct Place {
  std::string space;
  std::string setup;
  bool is_global;
};

std::vector<Place> places() {
  const std::string shared = "mov.u64 %rd0, smem; mad.wide.u32 %rd0, %lane, 16, %rd0;";
  return {{".global", "mov.u64 %rd0, q_at;", true},
          {"", "cvta.global.u64 %rd0, q_at;", true},
          {".shared", shared, false},
          {"", shared + " cvta.shared.u64 %rd0, %rd0;", false}};
}

Bits update_integer(const Query& q, Bits old, Bits b) {
  const Type& type = q.type('a');
  if (q.has("and")) return old & b;
  if (q.has("or")) return old | b;
  if (q.has("xor")) return old ^ b;
  if (q.has("add")) return old + b;
  if (q.has("inc")) return old >= b ? 0 : old + 1;
  if (q.has("dec")) return old == 0 || old > b ? b : old - 1;
  if (q.has("exch")) return b;
  if (q.has("cas")) return old == b ? q.bits('c') : old;
  return (type.integer(old) < type.integer(b)) == q.has("min") ? old : b;
}

Expected add_float(const Query& q, bool is_global) {
  const Type& type = q.type('a');
  const auto flushed = [&](Bits code) {
    return is_global && q.has("f32") ? type.flush(code) : code;
  };
  const double old = type.real(flushed(q.bits('a')));
  const double b = type.real(flushed(q.bits('b')));
  const Product terms[] = {{old}, {b}};
  return float_result(q, flushed(round_sum(terms, q.target())));
}

// Memory holds `a` before and `q` after. `cell` is a type of their size for `ld` and `st`.
void add_atomics(Table& table, const Place& place, const std::string& operations,
                 const std::string& cell, int sm = 80) {
  const auto oracle = [is_global = place.is_global](const Query& q) -> Expected {
    if (q.result == 'd') return q.bits('a');
    if (q.type('a').is_float()) return add_float(q, is_global);
    return update_integer(q, q.bits('a'), q.bits('b'));
  };
  const auto around = [&](const char* instruction) {
    return fmt::format("{0} st{1}.{2} [%rd0], a; {3} ld{1}.{2} q, [%rd0];", place.setup,
                       place.space, cell, instruction);
  };
  const std::string opcodes = place.space + "." + operations;
  if (operations.starts_with("cas")) {
    table.add({"atom" + opcodes, "d q a b c", oracle, sm, around("$op d, [%rd0], b, c;")});
    return;
  }
  table.add({"atom" + opcodes, "d q a b", oracle, sm, around("$op d, [%rd0], b;")});
  if (operations.starts_with("exch")) return;
  table.add({"red" + opcodes, "q a b", oracle, sm, around("$op [%rd0], b;")});
}

// All lanes update one place, in an order that these operations do not care about.
void add_contended(Table& table, const std::string& operations, const std::string& cell) {
  const auto oracle = [](const Query& q) {
    Bits value = q.bits('a');
    for (int lane = 0; lane < kLanes; ++lane) {
      value = update_integer(q, value, q.of_lane('b', lane));
    }
    return value;
  };
  table.add({"red.shared." + operations, "q a~uniform b~few", oracle, 80,
             fmt::format("setp.eq.u32 %p0, %lane, 0; @%p0 st.shared.{0} [smem], a; "
                         "bar.warp.sync -1; $op [smem], b; bar.warp.sync -1; "
                         "ld.shared.{0} q, [smem];",
                         cell)});
}

void add_loads_and_stores(Table& table, const Place& place) {
  // A load extends its value to fill a wider register.
  const auto oracle = [](const Query& q) {
    const Type type = type_named(q.form.words.back());
    return type.is_float() ? q.bits('a') : type.integer(q.bits('a'));
  };
  const auto add = [&](const std::string& type, const std::string& operands) {
    table.add(
        {fmt::format("ld{}.{}", place.space, type), operands, oracle, 80,
         fmt::format("{} st{}.{} [%rd0], $a; $op $q, [%rd0];", place.setup, place.space, type)});
  };
  for (const std::string& type : expand("<b|u|s><8|16|32|64>")) add(type, "q:b64 a:b64");
  for (const std::string& type : expand("<b|u|s><8|16>")) add(type, "q:b32 a:b32");
  for (const std::string& type : expand("<f32|f64>")) add(type, "q a");
  for (const std::string& type : expand("v2.<s8|u8|s16|u16|b32|f32|b64|f64>")) add(type, "q*2 a*2");
  for (const std::string& type : expand("v4.<s8|u8|s16|u16|b32|f32>")) add(type, "q*4 a*4");
}

}  // namespace

void add_memory(Table& table) {
  const std::string words =
      "<and.b32|or.b32|xor.b32|add.u32|add.s32|min.u32|min.s32|max.u32|max.s32>";
  const std::string longs = "<and.b64|or.b64|xor.b64|add.u64|min.u64|min.s64|max.u64|max.s64>";
  add_contended(table, words, "b32");
  add_contended(table, longs, "b64");
  for (const Place& place : places()) {
    add_loads_and_stores(table, place);
    add_atomics(table, place, words, "b32");
    add_atomics(table, place, longs, "b64");
    add_atomics(table, place, "<inc.u32|dec.u32|add.f32|add.noftz.f16x2>", "b32");
    add_atomics(table, place, "add.f64", "b64");
    add_atomics(table, place, "add.noftz.f16", "b16");
    for (const std::string& type : expand("<bits>")) {
      add_atomics(table, place, "cas." + type, type);
      if (type != "b16") add_atomics(table, place, "exch." + type, type);
    }
    add_atomics(table, place, "add.noftz.bf16", "b16", 90);
    add_atomics(table, place, "add.noftz.bf16x2", "b32", 90);
  }
  add_loads_and_stores(table,
                       {".local", ".local .align 16 .b8 own[16]; mov.u64 %rd0, own;", false});
}

}  // namespace kc::isa
