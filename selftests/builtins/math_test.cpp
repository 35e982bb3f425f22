// The bounds are those of the OpenCL C specification's "Relative Error as ULPs".
#include <algorithm>
#include <cmath>

#include "selftests/builtins/table.h"

namespace kc::builtins {
namespace {

using std::abs;
using std::isfinite;
using std::isinf;
using std::isnan;

Number sin_pi(Number x) {
  const Number turn = remainderl(x, 2);
  if (x == truncl(x) && isfinite(x)) return copysignl(0, x);
  return sinl(M_PIl * (abs(turn) > 0.5 ? copysignl(1, turn) - turn : turn));
}

Number cos_pi(Number x) { return sinl(M_PIl * (0.5L - abs(remainderl(x, 2)))); }

Number powr(Number x, Number y) {
  if (x < 0 || isnan(x) || isnan(y) || isnan(y * logl(x))) return NAN;
  return powl(abs(x), y);
}

Number rootn(Number x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  return copysignl(powl(abs(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

Number fract(Number x, const Type& type) {
  if (isinf(x) || x == 0) return copysignl(0, x);
  return std::min(x - floorl(x), 1 - type.ulp(0.5));
}

// Its last seven bits, with its sign.
Number quotient(Number x, Number y) {
  const Number near = fmodl(x, 128 * y);
  return fmodl(rintl((near - remainderl(near, y)) / y), 128);
}

Number next_after(Number x, Number y, const Type& type) {
  if (isnan(x) || isnan(y) || x == y) return isnan(x) ? x : y;
  return type.round(nextafterl(x, y), y > x ? Rounding::up : Rounding::down);
}

// Rounding to odd keeps the second rounding, to the kernel's type, from doing harm.
Number fused(Number x, Number y, Number z) {
  const Number sum = fmal(x, y, z);
  const Number error = fmal(x, y, z - sum);
  int exponent = 0;
  const bool is_even = fmodl(ldexpl(frexpl(sum, &exponent), 64), 2) == 0;
  return isfinite(sum) && error != 0 && is_even ? nextafterl(sum, error * INFINITY) : sum;
}

int exponent_of(Number x) { return x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1; }

// Zeros of both signs may come in either order.
bool are_zeros(Number x, Number y) { return x == 0 && y == 0; }

class Math : public TableTest {};
KC_INSTANTIATE(Math, testing::Values("half", "float", "double"));

TEST_P(Math, TranscendentalFunctionsAreWithinTheirBounds) {
  Rows rows{
      {"acos(x)", IS(acosl(x)), 4},
      {"acosh(x)", IS(acoshl(x)), 4},
      {"acospi(x)", IS(acosl(x) / M_PIl), 5},
      {"asin(x)", IS(asinl(x)), 4},
      {"asinh(x)", IS(asinhl(x)), 4},
      {"asinpi(x)", IS(asinl(x) / M_PIl), 5},
      {"atan(x)", IS(atanl(x)), 5},
      {"atan2(x, y)", IS(atan2l(x, y)), 6},
      {"atan2pi(x, y)", IS(atan2l(x, y) / M_PIl), 6},
      {"atanh(x)", IS(atanhl(x)), 5},
      {"atanpi(x)", IS(atanl(x) / M_PIl), 5},
      {"cbrt(x)", IS(cbrtl(x)), 2},
      {"cos(x)", IS(cosl(x)), 4},
      {"cosh(x)", IS(coshl(x)), 4},
      {"cospi(x)", IS(cos_pi(x)), 4},
      {"degrees(x)", IS(x * 180 / M_PIl), 2},
      {"erf(x)", IS(erfl(x)), 16},
      {"erfc(x)", IS(erfcl(x)), 16},
      {"exp(x)", IS(expl(x)), 3},
      {"exp10(x)", IS(exp10l(x)), 3},
      {"exp2(x)", IS(exp2l(x)), 3},
      {"expm1(x)", IS(expm1l(x)), 3},
      {"hypot(x, y)", IS(hypotl(x, y)), 4},
      // The specification sets no bound for these two.
      {"lgamma(x)", IS(lgammal(x)), 16, "", 8},
      {"lgamma_r(x, &e)", IS(lgammal(x)), 16, "", 8},
      {"(lgamma_r(x, &e), e)",
       WHERE(isfinite(x) && (x > 0 || x != truncl(x)), x > 0 || sin_pi(x) > 0 ? 1 : -1), 0, "int"},
      {"log(x)", IS(logl(x)), 3},
      {"log10(x)", IS(log10l(x)), 3},
      {"log1p(x)", IS(log1pl(x)), 2},
      {"log2(x)", IS(log2l(x)), 3},
      {"pow(x, y)", IS(powl(fmodl(y, 2) == 0 ? abs(x) : x, y)), 16},
      {"pown(x, k)", IS(powl(x, k)), 16},
      {"powr(x, y)", IS(powr(x, y)), 16},
      {"radians(x)", IS(x * M_PIl / 180), 2},
      {"rootn(x, k)", IS(rootn(x, k)), 16},
      {"rsqrt(x)", IS(1 / sqrtl(x)), 2},
      {"sin(x)", IS(sinl(x)), 4},
      {"sincos(x, &t)", IS(sinl(x)), 4},
      {"(sincos(x, &t), t)", IS(cosl(x)), 4},
      {"sinh(x)", IS(sinhl(x)), 4},
      {"sinpi(x)", IS(sin_pi(x)), 4},
      {"sqrt(x)", IS(sqrtl(x)), param() == "float" ? 3 : 0.501},
      {"tan(x)", IS(tanl(x)), 5},
      {"tanh(x)", IS(tanhl(x)), 5},
      {"tanpi(x)", IS(sin_pi(x) / cos_pi(x)), 6},
      {"tgamma(x)", IS(tgammal(x)), 16},
  };
  // None of half's own bounds is less than 1.
  if (param() == "half") {
    for (Row& row : rows) row.ulps = std::min(row.ulps, 1.0L);
  }
  check(rows);
}

TEST_P(Math, ExactFunctionsMatchToTheBit) {
  check({
      {"ceil(x)", IS(ceill(x))},
      {"copysign(x, y)", WHERE(!isnan(y), copysignl(x, y))},
      {"fabs(x)", IS(abs(x))},
      {"fdim(x, y)", IS(isnan(x) || isnan(y) ? NAN
                        : x > y              ? fused(1, x, -y)
                                             : 0)},
      {"floor(x)", IS(floorl(x))},
      {"fma(x, y, z)", IS(fused(x, y, z))},
      {"fmax(x, y)", WHERE(!are_zeros(x, y), fmaxl(x, y))},
      {"fmax(x, (S)1)", IS(fmaxl(x, 1))},
      {"fmin(x, y)", WHERE(!are_zeros(x, y), fminl(x, y))},
      {"fmin(x, (S)1)", IS(fminl(x, 1))},
      {"fmod(x, y)", IS(fmodl(x, y))},
      {"fract(x, &t)", IS(fract(x, type())), 0.501},
      {"(fract(x, &t), t)", IS(floorl(x))},
      {"frexp(x, &e)", IS(ldexpl(x, -exponent_of(x)))},
      {"(frexp(x, &e), e)", IS(exponent_of(x)), 0, "int"},
      {"ilogb(x)", WHERE(x != 0 && !isnan(x), ilogbl(x)), 0, "int"},
      {"ilogb(x) - FP_ILOGB0", WHERE(x == 0, 0), 0, "int"},
      {"ilogb(x) - FP_ILOGBNAN", WHERE(isnan(x), 0), 0, "int"},
      {"ldexp(x, k)", IS(ldexpl(x, k))},
      {"ldexp(x, -3)", IS(x / 8)},
      {"logb(x)", IS(logbl(x))},
      {"maxmag(x, y)", WHERE(!are_zeros(x, y), abs(x) > abs(y)   ? x
                                               : abs(y) > abs(x) ? y
                                                                 : fmaxl(x, y))},
      {"minmag(x, y)", WHERE(!are_zeros(x, y), abs(x) < abs(y)   ? x
                                               : abs(y) < abs(x) ? y
                                                                 : fminl(x, y))},
      {"modf(x, &t)", IS(copysignl(isinf(x) ? 0 : x - truncl(x), x))},
      {"(modf(x, &t), t)", IS(truncl(x))},
      {"nan(as_" + type().integer(false).name + "#(x))", IS(NAN)},
      {"nextafter(x, y)", IS(next_after(x, y, type()))},
      {"remainder(x, y)", IS(remainderl(x, y))},
      {"remquo(x, y, &e)", IS(remainderl(x, y))},
      {"(remquo(x, y, &e), e % 128)", WHERE(isfinite(x) && isfinite(y) && y != 0, quotient(x, y)),
       0, "int"},
      {"rint(x)", IS(rintl(x))},
      {"round(x)", IS(roundl(x))},
      {"sign(x)", IS(isnan(x) ? 0
                     : x == 0 ? x
                              : copysignl(1, x))},
      {"trunc(x)", IS(truncl(x))},
  });
}

class FastMath : public TableTest {};
KC_INSTANTIATE(FastMath, testing::Values("float"));

// half_* are bound to 8192 ULP. native_* have no bound, and are held to the same.
TEST_P(FastMath, HalfAndNativeFunctionsAreNear) {
  const Rows exact{
      {"cos(x)", IS(cosl(x))},     {"divide(x, y)", IS(x / y)},    {"exp(x)", IS(expl(x))},
      {"exp10(x)", IS(exp10l(x))}, {"exp2(x)", IS(exp2l(x))},      {"log(x)", IS(logl(x))},
      {"log10(x)", IS(log10l(x))}, {"log2(x)", IS(log2l(x))},      {"powr(x, y)", IS(powl(x, y))},
      {"recip(x)", IS(1 / x)},     {"rsqrt(x)", IS(1 / sqrtl(x))}, {"sin(x)", IS(sinl(x))},
      {"sqrt(x)", IS(sqrtl(x))},   {"tan(x)", IS(tanl(x))}};
  Rows rows;
  for (const Row& row : exact) {
    for (const char* prefix : {"half_", "native_"}) {
      rows.push_back({prefix + row.expression,
                      WHERE(x > 0.01 && x < 7 && abs(y) > 0.01 && abs(y) < 7, row.reference(a)),
                      8192, "", 0.01});
    }
  }
  check(rows);
}

}  // namespace
}  // namespace kc::builtins
