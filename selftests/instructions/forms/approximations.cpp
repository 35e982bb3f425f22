#include <algorithm>
#include <cmath>
#include <numbers>

#include "selftests/instructions/families.h"

// The references are the host's functions in double precision, whose own error is millions of times
// smaller than the bounds for f32.
namespace kc::isa {
namespace {

Bits rounded(const Query& q, double value, Rounding rounding = Rounding::nearest_even) {
  const Operand& result = q.operand('d');
  const Bits code = round_real(value, {result.type, rounding});
  return result.flushes ? result.type.flush(code) : code;
}

// The ISA's tables give the result for a zero, an infinity and a NaN.
bool is_tabulated(const Query& q, double exact) {
  return q.real('a') == 0 || !std::isfinite(q.real('a')) || std::isnan(exact);
}

// The nearest value is always allowed: among subnormals, none may be within a relative bound.
Expected within(const Query& q, double exact, double error) {
  const Bits best = rounded(q, exact);
  if (is_tabulated(q, exact) || std::isinf(exact)) return float_result(q, best);
  Expected allowed = between(exact - error, exact + error, best);
  const Type& type = q.type('d');
  if (q.operand('d').flushes) {
    const double smallest = type.real(type.min_normal());
    if (allowed.low > 0 && allowed.low < smallest) allowed.low = 0;
    if (allowed.high < 0 && allowed.high > -smallest) allowed.high = 0;
  }
  return allowed;
}

Expected within_relative(const Query& q, double exact, double log2_error) {
  return within(q, exact, std::abs(exact) * std::exp2(log2_error));
}

Expected within_ulps(const Query& q, double exact, int ulps) {
  const Type& type = q.type('d');
  const double nearest = type.real(round_real(exact, {type}));
  if (exact == 0 || std::isinf(nearest)) return within(q, exact, 0);
  const int exponent = std::max(std::ilogb(nearest), type.min_exponent());
  return within(q, nearest, std::ldexp(ulps, exponent - type.fraction_bits));
}

Expected div_full(const Query& q) { return within_ulps(q, q.real('a') / q.real('b'), 2); }

Expected div_approx(const Query& q) {
  const double a = q.real('a');
  const double b = q.real('b');
  if (std::abs(b) > 0x1p126) return float_result(q, rounded(q, a * (1 / b * 0)));
  return b != 0 && std::abs(b) < 0x1p-126 ? anything(rounded(q, a / b)) : div_full(q);
}

Expected sine_or_cosine(const Query& q) {
  const double angle = q.real('a');
  const double exact = q.has("sin") ? std::sin(angle) : std::cos(angle);
  const double turns = std::abs(angle) / (2 * std::numbers::pi);
  if (std::isfinite(angle) && turns > 50) return anything(rounded(q, exact));
  return within(q, exact, std::exp2(turns <= 1 ? -20.5 : -14.7));
}

Expected lg2(const Query& q) {
  const double exact = std::log2(q.real('a'));
  return within(q, exact, 0x1p-22 * std::max(std::abs(exact), 1.0));
}

Expected ex2(const Query& q) {
  const double exact = std::exp2(q.real('a'));
  if (q.has("f32")) return within_ulps(q, exact, 2);
  return within_relative(q, exact, q.type('d').fraction_bits == 10 ? -9.9 : -7);
}

Expected tanh(const Query& q) {
  const double exact = std::tanh(q.real('a'));
  if (!q.has("f32")) {
    return within(q, exact, std::exp2(q.type('d').fraction_bits == 10 ? -10.987 : -8));
  }
  return std::abs(q.real('a')) < 0x1p-126 ? q.bits('a') : within_relative(q, exact, -11);
}

// The ISA gives no bound for f64, so it is held to that for f32.
Expected rsqrt(const Query& q) { return within_relative(q, 1 / std::sqrt(q.real('a')), -22.9); }

// These work on the upper word alone. The ISA gives no bound, so they get two units of that word.
Expected of_upper_word(const Query& q) {
  if (q.element == 0) return 0;
  const double a = q.real('a');
  const double exact = q.has("rcp") ? 1 / a : 1 / std::sqrt(a);
  if (std::isnan(exact) && !std::isnan(a)) return any_nan(q.type('d'));
  return is_tabulated(q, exact) ? rounded(q, exact) : within_ulps(q, exact, 2);
}

}  // namespace

void add_approximations(Table& table) {
  table.add({
      {"div.approx<|.ftz>.f32", "d a b", div_approx},
      {"div.full<|.ftz>.f32", "d a b", div_full},
      {"rcp.approx<|.ftz>.f32", "d a",
       [](const Query& q) { return within_ulps(q, 1 / q.real('a'), 1); }},
      {"sqrt.approx<|.ftz>.f32", "d a",
       [](const Query& q) { return within_relative(q, std::sqrt(q.real('a')), -23); }},
      {"rsqrt.approx.<f32|ftz.f32|f64>", "d a", rsqrt},
      {"<rcp|rsqrt>.approx.ftz.f64", "d:e11m20x2 a:e11m20x2", of_upper_word},
      {"<sin|cos>.approx<|.ftz>.f32", "d a", sine_or_cosine},
      {"lg2.approx<|.ftz>.f32", "d a", lg2},
      {"ex2.approx<|.ftz>.f32", "d a", ex2},
      {"tanh.approx.f32", "d a", tanh},
      {"ex2.approx.<half>", "d a~every", ex2},
      {"tanh.approx.<half>", "d a~every", tanh},
      {"ex2.approx.ftz.<bfloat>", "d a~every", ex2, 90},
      {"tanh.approx.<bfloat>", "d a~every", tanh, 90},
  });
}

}  // namespace kc::isa
