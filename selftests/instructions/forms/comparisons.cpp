#include <cmath>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

template <class Number>
bool holds(std::string_view relation, Number a, Number b) {
  if (relation == "eq") return a == b;
  if (relation == "ne") return a != b;
  if (relation == "lt" || relation == "lo") return a < b;
  if (relation == "le" || relation == "ls") return a <= b;
  if (relation == "gt" || relation == "hi") return a > b;
  return a >= b;
}

bool compare(const Query& q) {
  const std::string_view relation = q.form.words[1];
  if (!q.type('a').is_float()) return holds(relation, q.integer('a'), q.integer('b'));
  const double a = q.real('a');
  const double b = q.real('b');
  if (std::isunordered(a, b)) return relation == "nan" || relation.ends_with('u');
  return relation == "num" || (relation != "nan" && holds(relation.substr(0, 2), a, b));
}

bool combine(const Query& q, bool outcome) {
  if (q.form.operands.back().name != 'c') return outcome;
  const bool other = (q.bits('c') != 0) != q.form.code.ends_with("!c;");
  if (q.has("and")) return outcome && other;
  return q.has("or") ? outcome || other : outcome != other;
}

Expected set(const Query& q) {
  if (!combine(q, compare(q))) return 0;
  return q.type('d').is_float() ? round_real(1, q.target()) : q.type('d').mask();
}

// `q` is for the upper halves of pairs, and otherwise for the complement.
Expected setp(const Query& q) {
  if (q.result == 'p') return combine(q, compare(q));
  if (q.operand('a').elements() == 1) return combine(q, !compare(q));
  Query upper = q;
  upper.element = 1;
  return combine(q, compare(upper));
}

Expected selp(const Query& q) { return q.bits(q.bits('c') != 0 ? 'a' : 'b'); }

Expected slct(const Query& q) {
  const bool first = q.type('c').is_float() ? q.real('c') >= 0 : q.integer('c') >= 0;
  return q.of_lane(first ? 'a' : 'b', q.lane);
}

struct Compared {
  std::string relations;
  std::string flush;
  std::string types;
};

// Adds a comparison on its own, and combined with a predicate in each way.
void add_combinations(Table& table, const std::string& name, const Compared& compared,
                      const std::string& to, const std::string& results, int sm = 80) {
  const std::string head = name + "." + compared.relations;
  const std::string tail = compared.flush + to + "." + compared.types;
  const bool is_set = name == "set";
  const std::string code = is_set ? "$op d" : results == "p:pred" ? "$op p" : "$op p|q";
  const Oracle oracle = is_set ? set : setp;
  table.add(
      {{head + tail, results + " a b", oracle, sm, code + ", a, b;"},
       {head + ".<and|or|xor>" + tail, results + " a b c:pred", oracle, sm, code + ", a, b, c;"}});
  if (compared.types == "f32") {
    table.add({head + ".and" + tail, results + " a b c:pred", oracle, sm, code + ", a, b, !c;"});
  }
}

}  // namespace

void add_comparisons(Table& table) {
  const std::string ordered = "<eq|ne|lt|le|gt|ge>";
  const std::string of_floats = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";
  const std::string flush = "<|.ftz>";
  const Compared bits{"<eq|ne>", "", "<bits>"};
  const Compared integers{ordered, "", "<int>"};
  const Compared naturals{"<lo|ls|hi|hs>", "", "<unsigned>"};
  const Compared f16{of_floats, flush, "f16"};
  const Compared f16x2{of_floats, flush, "f16x2"};
  const Compared bf16{of_floats, "", "bf16"};
  const Compared bf16x2{of_floats, "", "bf16x2"};
  const Compared f32{of_floats, flush, "f32"};
  const Compared f64{of_floats, "", "f64"};

  for (const Compared& compared : {bits, integers, naturals, f32, f64}) {
    add_combinations(table, "setp", compared, "", "p:pred q:pred");
    add_combinations(table, "set", compared, ".<u32|s32|f32>", "d:first");
  }
  for (Compared compared : {bits, integers, naturals, f16, f32, f64}) {
    add_combinations(table, "set", compared, ".f16", "d:f16");
    compared.flush = "";
    add_combinations(table, "set", compared, ".bf16", "d:bf16", 90);
  }
  add_combinations(table, "setp", f16, "", "p:pred");
  add_combinations(table, "setp", f16x2, "", "p:pred q:pred");
  add_combinations(table, "set", f16, ".<u16|s16|u32|s32>", "d:first");
  add_combinations(table, "set", f16x2, ".f16x2", "d");
  add_combinations(table, "set", f16x2, ".<u32|s32>", "d:u16x2");
  add_combinations(table, "setp", bf16, "", "p:pred", 90);
  add_combinations(table, "setp", bf16x2, "", "p:pred q:pred", 90);
  add_combinations(table, "set", bf16, ".<u16|s16|u32|s32|bf16>", "d:first", 90);
  add_combinations(table, "set", bf16x2, ".bf16x2", "d", 90);
  add_combinations(table, "set", bf16x2, ".<u32|s32>", "d:u16x2", 90);
  table.add({
      {"selp.<any>", "d a b c:pred", selp},
      {"slct.<any>.s32", "d:first a:first b:first c", slct},
      {"slct<|.ftz>.<any>.f32", "d:first a:first b:first c", slct},
  });
}

}  // namespace kc::isa
