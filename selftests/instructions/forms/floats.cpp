#include <cmath>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

Expected sum(const Query& q, std::initializer_list<Product> terms) {
  return float_result(q, round_sum(terms, q.target()));
}

Expected float_sum(const Query& q) { return sum(q, {{q.real('a')}, {q.real('b')}}); }
Expected float_difference(const Query& q) { return sum(q, {{q.real('a')}, {-q.real('b')}}); }
Expected mul(const Query& q) { return sum(q, {{q.real('a'), q.real('b')}}); }
Expected fma(const Query& q) { return sum(q, {{q.real('a'), q.real('b')}, {q.real('c')}}); }

Expected div(const Query& q) {
  return float_result(q, round_quotient(q.real('a'), q.real('b'), q.target()));
}
Expected rcp(const Query& q) { return float_result(q, round_quotient(1, q.real('a'), q.target())); }
Expected sqrt(const Query& q) { return float_result(q, round_root(q.real('a'), q.target())); }

Expected neg(const Query& q) { return float_result(q, q.bits('a') ^ q.type('a').sign()); }

Expected abs(const Query& q) {
  if (q.has("f64") && std::isnan(q.real('a'))) return q.bits('a');
  return float_result(q, q.bits('a') & ~q.type('a').sign());
}

Expected copysign(const Query& q) {
  const Bits sign = q.type('a').sign();
  return (q.bits('a') & sign) | (q.bits('b') & ~sign);
}

Expected extreme(const Query& q) {
  const Type& type = q.type('d');
  const Bits ignored = q.has("abs") ? type.sign() : 0;
  const Bits a = q.bits('a') & ~ignored;
  const Bits b = q.bits('b') & ~ignored;
  const double x = type.real(a);
  const double y = type.real(b);
  if (q.has("NaN") && std::isunordered(x, y)) return type.canonical_nan();

  const bool a_is_less = x < y || (x == y && std::signbit(x));
  const bool takes_a = std::isnan(y) || (!std::isnan(x) && a_is_less == q.has("min"));
  return float_result(q, (takes_a ? a : b) | ((q.bits('a') ^ q.bits('b')) & ignored));
}

Expected testp(const Query& q) {
  const double value = q.real('a');
  const bool is_subnormal = q.type('a').flush(q.bits('a')) != q.bits('a');
  if (q.has("finite")) return std::isfinite(value);
  if (q.has("infinite")) return std::isinf(value);
  if (q.has("number")) return !std::isnan(value);
  if (q.has("notanumber")) return std::isnan(value);
  return q.has("subnormal") ? is_subnormal : std::isfinite(value) && !is_subnormal;
}

void add_arithmetic(Table& table, const std::string& name, const Oracle& oracle) {
  table.add({
      {name + "<|.rn|.rz|.rm|.rp><|.ftz><|.sat>.f32", "d a b", oracle},
      {name + "<|.rn|.rz|.rm|.rp>.f64", "d a b", oracle},
      {name + "<|.rn><|.ftz><|.sat>.<half>", "d a b", oracle},
      {name + "<|.rn>.<bfloat>", "d a b", oracle, 90},
  });
}

}  // namespace

void add_floats(Table& table) {
  add_arithmetic(table, "add", float_sum);
  add_arithmetic(table, "sub", float_difference);
  add_arithmetic(table, "mul", mul);
  const std::string every_type = "<f32|ftz.f32|f64|f16|ftz.f16|f16x2|ftz.f16x2|bf16|bf16x2>";
  table.add({
      {"<fma|mad>.<rnd><|.ftz><|.sat>.f32", "d a b c", fma},
      {"<fma|mad>.<rnd>.f64", "d a b c", fma},
      {"fma.rn<|.ftz><|.sat|.relu>.<half>", "d a b c", fma},
      {"fma.<rn|rn.relu|rz|rm|rp>.<bfloat>", "d a b c", fma},
      {"div.<rnd>.<f32|ftz.f32|f64>", "d a b", div},
      {"rcp.<rnd>.<f32|ftz.f32|f64>", "d a", rcp},
      {"sqrt.<rnd>.<f32|ftz.f32|f64>", "d a", sqrt},
      {"neg." + every_type, "d a", neg},
      {"abs." + every_type, "d a", abs},
      {"copysign.<f32|f64>", "d a b", copysign},
      {"testp.<finite|infinite|number|notanumber|normal|subnormal>.<f32|f64>", "d:pred a", testp},
      {"<min|max>.f64", "d a b", extreme},
      {"<min|max><|.ftz><|.NaN>.<f32|f16|f16x2>", "d a b", extreme},
      {"<min|max><|.NaN>.<bfloat>", "d a b", extreme},
      {"<min|max><|.ftz><|.NaN>.xorsign.abs.<f32|f16|f16x2>", "d a b", extreme, 86},
      {"<min|max><|.NaN>.xorsign.abs.<bfloat>", "d a b", extreme, 86},
  });
}

}  // namespace kc::isa
