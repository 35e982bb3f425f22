// cl_khr_fp16. Most functions are float's, rounded once more, which is well within half's bounds.

static BUILTIN float widen(half x) { return x; }
static BUILTIN half narrow(float x) { return x; }
static BUILTIN int narrow(int truth) { return truth; }

#define CASTS(unused, n)                                                                    \
  static BUILTIN float##n widen(half##n x) { return __builtin_convertvector(x, float##n); } \
  static BUILTIN half##n narrow(float##n x) { return __builtin_convertvector(x, half##n); } \
  static BUILTIN short##n narrow(int##n truth) { return __builtin_convertvector(truth, short##n); }
EACH_WIDTH(CASTS, )

#define UNARY(f, n) \
  BUILTIN half##n f(half##n x) { return narrow(f(widen(x))); }
#define BINARY(f, n) \
  BUILTIN half##n f(half##n x, half##n y) { return narrow(f(widen(x), widen(y))); }
#define TERNARY(f, n)                                  \
  BUILTIN half##n f(half##n x, half##n y, half##n z) { \
    return narrow(f(widen(x), widen(y), widen(z)));    \
  }
#define WITH_INTEGER(f, n) \
  BUILTIN half##n f(half##n x, int##n k) { return narrow(f(widen(x), k)); }

// clang-format off
#define PROMOTED(unused, n)                                                                   \
  UNARY(acos, n) UNARY(acosh, n) UNARY(acospi, n) UNARY(asin, n) UNARY(asinh, n)              \
  UNARY(asinpi, n) UNARY(atan, n) UNARY(atanh, n) UNARY(atanpi, n) UNARY(cbrt, n)             \
  UNARY(ceil, n) UNARY(cos, n) UNARY(cosh, n) UNARY(cospi, n) UNARY(degrees, n) UNARY(erf, n) \
  UNARY(erfc, n) UNARY(exp, n) UNARY(exp10, n) UNARY(exp2, n) UNARY(expm1, n) UNARY(fabs, n)  \
  UNARY(floor, n) UNARY(lgamma, n) UNARY(log, n) UNARY(log10, n) UNARY(log1p, n)              \
  UNARY(log2, n) UNARY(logb, n) UNARY(radians, n) UNARY(rint, n) UNARY(round, n)              \
  UNARY(rsqrt, n) UNARY(sign, n) UNARY(sin, n) UNARY(sinh, n) UNARY(sinpi, n) UNARY(sqrt, n)  \
  UNARY(tan, n) UNARY(tanh, n) UNARY(tanpi, n) UNARY(tgamma, n) UNARY(trunc, n)               \
  BINARY(atan2, n) BINARY(atan2pi, n) BINARY(copysign, n) BINARY(fdim, n) BINARY(fmax, n)     \
  BINARY(fmin, n) BINARY(fmod, n) BINARY(hypot, n) BINARY(max, n) BINARY(maxmag, n)           \
  BINARY(min, n) BINARY(minmag, n) BINARY(pow, n) BINARY(powr, n) BINARY(remainder, n)        \
  BINARY(step, n) TERNARY(clamp, n) TERNARY(mix, n) TERNARY(smoothstep, n)                    \
  WITH_INTEGER(ldexp, n) WITH_INTEGER(pown, n) WITH_INTEGER(rootn, n)
// clang-format on
EACH_SIZE(PROMOTED, )

#define UNPROMOTED(unused, n)                                                                    \
  BUILTIN half##n fma(half##n a, half##n b, half##n c) {                                         \
    return __builtin_elementwise_fma(a, b, c);                                                   \
  }                                                                                              \
  BUILTIN half##n mad(half##n a, half##n b, half##n c) { return a * b + c; }                     \
  BUILTIN int##n ilogb(half##n x) { return ilogb(widen(x)); }                                    \
  BUILTIN half##n nan(ushort##n code) { return as_half##n((ushort##n)(code | (ushort)0x7e00)); } \
  BUILTIN half##n select(half##n a, half##n b, short##n c) { return c ? b : a; }                 \
  BUILTIN half##n select(half##n a, half##n b, ushort##n c) { return c ? b : a; }                \
  BUILTIN half##n bitselect(half##n a, half##n b, half##n c) {                                   \
    return as_half##n(bitselect(as_ushort##n(a), as_ushort##n(b), as_ushort##n(c)));             \
  }
EACH_SIZE(UNPROMOTED, )

#define WITH_SCALARS(unused, n)                                                                 \
  BUILTIN half##n fmax(half##n x, half y) { return fmax(x, (half##n)y); }                       \
  BUILTIN half##n fmin(half##n x, half y) { return fmin(x, (half##n)y); }                       \
  BUILTIN half##n max(half##n x, half y) { return max(x, (half##n)y); }                         \
  BUILTIN half##n min(half##n x, half y) { return min(x, (half##n)y); }                         \
  BUILTIN half##n ldexp(half##n x, int k) { return ldexp(x, (int##n)k); }                       \
  BUILTIN half##n step(half edge, half##n x) { return step((half##n)edge, x); }                 \
  BUILTIN half##n mix(half##n x, half##n y, half a) { return mix(x, y, (half##n)a); }           \
  BUILTIN half##n clamp(half##n x, half a, half b) { return clamp(x, (half##n)a, (half##n)b); } \
  BUILTIN half##n smoothstep(half a, half b, half##n x) {                                       \
    return smoothstep((half##n)a, (half##n)b, x);                                               \
  }
EACH_WIDTH(WITH_SCALARS, )

// Functions with a second result. A generic pointer has the symbol of a private one.

#define WITH_SECOND(f, space, n, value)                 \
  BUILTIN half##n f(half##n x, space half##n* out) {    \
    float##n second;                                    \
    const half##n first = narrow(f(widen(x), &second)); \
    *out = narrow(second);                              \
    return value;                                       \
  }

#define WITH_POINTERS(space, n)                                                 \
  WITH_SECOND(modf, space, n, first)                                            \
  WITH_SECOND(sincos, space, n, first)                                          \
  WITH_SECOND(fract, space, n, first == (half)1 ? (half##n)0x1.ffcp-1h : first) \
  BUILTIN half##n frexp(half##n x, space int##n* e) {                           \
    return narrow(frexp(widen(x), (int##n*)e));                                 \
  }                                                                             \
  BUILTIN half##n lgamma_r(half##n x, space int##n* s) {                        \
    return narrow(lgamma_r(widen(x), (int##n*)s));                              \
  }                                                                             \
  BUILTIN half##n remquo(half##n x, half##n y, space int##n* quotient) {        \
    return narrow(remquo(widen(x), widen(y), (int##n*)quotient));               \
  }
EACH_SIZE(WITH_POINTERS, global)
EACH_SIZE(WITH_POINTERS, local)
EACH_SIZE(WITH_POINTERS, generic)

// Relational functions, whose result R is an int for scalars and shorts for vectors.

#define TEST(R, f, n) \
  BUILTIN R##n f(half##n x) { return narrow(f(widen(x))); }
#define COMPARISON(R, f, n) \
  BUILTIN R##n f(half##n x, half##n y) { return narrow(f(widen(x), widen(y))); }

#define RELATIONS(R, n)                                                           \
  TEST(R, isfinite, n)                                                            \
  TEST(R, isinf, n)                                                               \
  TEST(R, isnan, n)                                                               \
  COMPARISON(R, isequal, n)                                                       \
  COMPARISON(R, isnotequal, n)                                                    \
  COMPARISON(R, isgreater, n)                                                     \
  COMPARISON(R, isgreaterequal, n)                                                \
  COMPARISON(R, isless, n)                                                        \
  COMPARISON(R, islessequal, n)                                                   \
  COMPARISON(R, islessgreater, n)                                                 \
  COMPARISON(R, isordered, n)                                                     \
  COMPARISON(R, isunordered, n)                                                   \
  BUILTIN R##n isnormal(half##n x) { return isfinite(x) && fabs(x) >= HALF_MIN; } \
  BUILTIN R##n signbit(half##n x) { return as_short##n(x) < (short)0; }
RELATIONS(int, )
EACH_WIDTH(RELATIONS, short)

#define GEOMETRY(n)                                                          \
  UNARY(normalize, n)                                                        \
  BUILTIN half length(half##n x) { return length(widen(x)); }                \
  BUILTIN half dot(half##n x, half##n y) { return dot(widen(x), widen(y)); } \
  BUILTIN half distance(half##n x, half##n y) { return distance(widen(x), widen(y)); }
GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)
BINARY(cross, 3)
BINARY(cross, 4)

#define SHUFFLE(m, n)                                                    \
  BUILTIN half##n shuffle(half##m x, ushort##n mask) {                   \
    return as_half##n(shuffle(as_ushort##m(x), mask));                   \
  }                                                                      \
  BUILTIN half##n shuffle2(half##m x, half##m y, ushort##n mask) {       \
    return as_half##n(shuffle2(as_ushort##m(x), as_ushort##m(y), mask)); \
  }
#define SHUFFLES(m) SHUFFLE(m, 2) SHUFFLE(m, 4) SHUFFLE(m, 8) SHUFFLE(m, 16)
SHUFFLES(2)
SHUFFLES(4)
SHUFFLES(8)
SHUFFLES(16)

#define LOAD(space, n)                                                      \
  BUILTIN half##n vload##n(size_t offset, const space half* p) {            \
    half##n x = 0;                                                          \
    _Pragma("unroll") for (int i = 0; i < n; ++i) x[i] = p[offset * n + i]; \
    return x;                                                               \
  }
#define LOAD_AND_STORE(space, n)                                            \
  LOAD(space, n)                                                            \
  BUILTIN void vstore##n(half##n x, size_t offset, space half* p) {         \
    _Pragma("unroll") for (int i = 0; i < n; ++i) p[offset * n + i] = x[i]; \
  }
EACH_WIDTH(LOAD, constant)
EACH_WIDTH(LOAD_AND_STORE, global)
EACH_WIDTH(LOAD_AND_STORE, local)
EACH_WIDTH(LOAD_AND_STORE, generic)
