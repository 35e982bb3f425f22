// Math functions where libclc misses the specification.

// Its float functions flush subnormals, or lose special values. Its double ones do not.

#define THROUGH_DOUBLE(f, n) \
  BUILTIN float##n f(float##n x) { return convert_float##n(f(convert_double##n(x))); }
#define THROUGH_DOUBLE_2(f, n)                                              \
  BUILTIN float##n f(float##n x, float##n y) {                              \
    return convert_float##n(f(convert_double##n(x), convert_double##n(y))); \
  }
#define THROUGH_DOUBLE_WITH_POINTER(space, n)                                   \
  BUILTIN float##n lgamma_r(float##n x, space int##n* sign) {                   \
    return convert_float##n(lgamma_r(convert_double##n(x), (int##n*)sign));     \
  }                                                                             \
  BUILTIN float##n remquo(float##n x, float##n y, space int##n* quotient) {     \
    return convert_float##n(                                                    \
        remquo(convert_double##n(x), convert_double##n(y), (int##n*)quotient)); \
  }
#define ROOTN(unused, n)                                     \
  BUILTIN float##n rootn(float##n x, int##n k) {             \
    return convert_float##n(rootn(convert_double##n(x), k)); \
  }

EACH_SIZE(THROUGH_DOUBLE, erfc)
EACH_SIZE(THROUGH_DOUBLE, lgamma)
EACH_SIZE(THROUGH_DOUBLE, tgamma)
EACH_SIZE(THROUGH_DOUBLE_2, fmod)
EACH_SIZE(THROUGH_DOUBLE_2, remainder)
EACH_SIZE(THROUGH_DOUBLE_WITH_POINTER, global)
EACH_SIZE(THROUGH_DOUBLE_WITH_POINTER, local)
EACH_SIZE(THROUGH_DOUBLE_WITH_POINTER, generic)
EACH_SIZE(ROOTN, )

// So do exp and exp2, which are too common to take that way. They do not branch, which cpu would
// report for an unset component of a vector.

// e^r * 2^n by Taylor's series, for |r| <= ln(2) / 2. Two factors keep each power of two normal.
static BUILTIN float scaled_exp(float r, int n) {
  float sum = 1.0f / 5040;
  sum = fma(fma(fma(sum, r, 1.0f / 720), r, 1.0f / 120), r, 1.0f / 24);
  sum = fma(fma(fma(fma(sum, r, 1.0f / 6), r, 0.5f), r, 1.0f), r, 1.0f);
  return sum * as_float(((n >> 1) + 127) << 23) * as_float((n - (n >> 1) + 127) << 23);
}

BUILTIN float exp2(float x) {
  const float bounded = fmin(fmax(x, -160.0f), 160.0f);
  const float n = rint(bounded);
  const float result = scaled_exp((bounded - n) * M_LN2_F, n);
  return x != x ? x : result;
}

BUILTIN float exp(float x) {
  const float bounded = fmin(fmax(x, -110.0f), 110.0f);
  const float n = rint(bounded * M_LOG2E_F);
  const float result = scaled_exp(fma(n, (float)(M_LN2_F - M_LN2), fma(n, -M_LN2_F, bounded)), n);
  return x != x ? x : result;
}

UNARY_VECTORS(float, exp2)
UNARY_VECTORS(float, exp)

// These give zeros the wrong sign.

#define FRACT(T, space, n, below_one)                                     \
  BUILTIN T##n fract(T##n x, space T##n* whole) {                         \
    *whole = floor(x);                                                    \
    const T##n part = fmin(x - floor(x), (T##n)below_one);                \
    return x != x ? x : x == 0 || isinf(x) ? copysign((T##n)0, x) : part; \
  }
#define FRACTS(space, n) \
  FRACT(float, space, n, 0x1.fffffep-1f) FRACT(double, space, n, 0x1.fffffffffffffp-1)
EACH_SIZE(FRACTS, global)
EACH_SIZE(FRACTS, local)
EACH_SIZE(FRACTS, generic)

#define NEXTAFTER(T, Bits)                                               \
  BUILTIN T nextafter(T x, T y) {                                        \
    if (x != x || y != y) return x + y;                                  \
    if (x == y) return y;                                                \
    if (x == 0) return y > 0 ? as_##T((Bits)1) : -as_##T((Bits)1);       \
    return as_##T((Bits)(as_##Bits(x) + ((x < y) == (x > 0) ? 1 : -1))); \
  }                                                                      \
  BINARY_VECTORS(T, T, nextafter)
NEXTAFTER(half, short)
NEXTAFTER(float, int)
NEXTAFTER(double, long)

// Each reduction is exact, and leaves at most a quarter turn.
#define HALF_TURNS(T)                                                                  \
  BUILTIN T sinpi(T x) {                                                               \
    const T turn = x - 2 * rint(x / 2);                                                \
    const T near = fabs(turn) > (T)0.5 ? copysign((T)1, turn) - turn : turn;           \
    return near == 0 ? copysign((T)0, x) : sin((T)M_PI * near);                        \
  }                                                                                    \
  BUILTIN T cospi(T x) { return sin((T)M_PI * ((T)0.5 - fabs(x - 2 * rint(x / 2)))); } \
  BUILTIN T tanpi(T x) { return sinpi(x) / cospi(x); }                                 \
  UNARY_VECTORS(T, sinpi)                                                              \
  UNARY_VECTORS(T, cospi)                                                              \
  UNARY_VECTORS(T, tanpi)
HALF_TURNS(float)
HALF_TURNS(double)

// Defines f as originals.cl has it, except where f(x) is x.
#define UNLESS(f, is_fixed)                                           \
  BUILTIN double libclc_##f(double x);                                \
  BUILTIN double f(double x) { return is_fixed ? x : libclc_##f(x); } \
  UNARY_VECTORS(double, f)

// These lose the sign of zero.
UNLESS(atan, x == 0)
UNLESS(atanpi, x == 0)
UNLESS(erf, x == 0)
UNLESS(expm1, x == 0)
UNLESS(sin, x == 0)
UNLESS(tan, x == 0)

#define SINCOS(space, n)                                           \
  BUILTIN double##n sincos(double##n x, space double##n* cosine) { \
    *cosine = cos(x);                                              \
    return sin(x);                                                 \
  }
EACH_SIZE(SINCOS, global)
EACH_SIZE(SINCOS, local)
EACH_SIZE(SINCOS, generic)

// Given a NaN, these read far outside a table.
UNLESS(cosh, x != x)
UNLESS(sinh, x != x)

// Its tgamma is exp(lgamma(x)), which is off by hundreds of ULP.

// Stirling's series for x >= 10, as two factors whose product may overflow.
static BUILTIN double2 gamma_factors(double x) {
  const double w = 1 / (x * x);
  const double tail = 1.0 / 1188 + w * (-691.0 / 360360 + w / 156);
  const double series =
      1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * (-1.0 / 1680 + w * tail)));
  const double root = pow(x, (x - 0.5) / 2);
  return (double2)(root, root * exp(-x) * exp(series / x) * sqrt(2 * M_PI));
}

BUILTIN double tgamma(double x) {
  if (x != x || (x < 0 && x == floor(x))) return NAN;
  if (x == 0) return 1 / x;
  const bool reflects = x < -10;
  int steps = 0;
  double product = 1;
  if (!reflects) {
    for (; x + steps < 10; ++steps) product *= x + steps;
  }
  // Past 200, the result is infinite or zero.
  const double far = fabs(x + steps);
  const double2 factors = gamma_factors(fmin(far, 200.0));
  if (reflects) return M_PI / (far * sinpi(x)) / factors.x / factors.y;
  // The logarithm is near enough to the digamma function to undo the rounding of `far`.
  const double correction = steps == 0 ? 1 : 1 + (x - (far - steps)) * log(far - 0.5);
  return factors.x * factors.y * correction / product;
}
UNARY_VECTORS(double, tgamma)

// Its result can be an infinity.
#define NAN_WITH_CODE(unused, n) \
  BUILTIN double##n nan(ulong##n code) { return as_double##n(code | 0x7ff8000000000000); }
EACH_SIZE(NAN_WITH_CODE, )
