// Conversions to and from half, and those that libclc gets wrong at the ends of a range: saturation
// of a floating-point number, and directed rounding to one.

// Defines convert_To<suffix> from the vectors of From, by way of their parts.
#define SPLIT(To, From, suffix, n, low, m, high, k)                                  \
  BUILTIN To##n convert_##To##n##suffix(From##n x) {                                 \
    return (To##n)(convert_##To##m##suffix(x.low), convert_##To##k##suffix(x.high)); \
  }
#define CONVERSION(To, From, suffix, value)                 \
  BUILTIN To convert_##To##suffix(From x) { return value; } \
  SPLIT(To, From, suffix, 2, lo, , hi, )                    \
  SPLIT(To, From, suffix, 3, xy, 2, z, )                    \
  SPLIT(To, From, suffix, 4, lo, 2, hi, 2)                  \
  SPLIT(To, From, suffix, 8, lo, 4, hi, 4)                  \
  SPLIT(To, From, suffix, 16, lo, 8, hi, 8)

#define TRUTH_float int
#define TRUTH_double long

// The most that an integer holds may round up as an F, but nothing lies between the two.
// `select` does not branch, which cpu would report for an unset component of a vector.
#define SATURATING(T, F)                                                                      \
  static BUILTIN T saturated_##T(F x) {                                                       \
    const T inside = (T)select((F)0, x, (TRUTH_##F)((x > (F)LEAST_##T) & (x < (F)MOST_##T))); \
    const T capped = select(inside, (T)MOST_##T, (T)(x >= (F)MOST_##T));                      \
    return select(capped, (T)LEAST_##T, (T)(x <= (F)LEAST_##T));                              \
  }                                                                                           \
  CONVERSION(T, F, _sat, saturated_##T(x))                                                    \
  CONVERSION(T, F, _sat_rtz, convert_##T##_sat(x))                                            \
  CONVERSION(T, F, _sat_rte, convert_##T##_sat(rint(x)))                                      \
  CONVERSION(T, F, _sat_rtp, convert_##T##_sat(ceil(x)))                                      \
  CONVERSION(T, F, _sat_rtn, convert_##T##_sat(floor(x)))
EACH_INTEGER(SATURATING, float)
EACH_INTEGER(SATURATING, double)

// `types` ends the instruction, and `to` and `from` are its constraints.
#define CVT(To, mode, types, to, from)                            \
  ({                                                              \
    To rounded;                                                   \
    __asm__("cvt" mode types " %0, %1;" : to(rounded) : from(x)); \
    rounded;                                                      \
  })
#define DIRECTED(To, From, Register, types, to, from)                        \
  CONVERSION(To, From, _rtz, as_##To(CVT(Register, ".rz", types, to, from))) \
  CONVERSION(To, From, _rtp, as_##To(CVT(Register, ".rp", types, to, from))) \
  CONVERSION(To, From, _rtn, as_##To(CVT(Register, ".rm", types, to, from)))
DIRECTED(float, int, float, ".f32.s32", "=f", "r")
DIRECTED(float, uint, float, ".f32.u32", "=f", "r")
DIRECTED(float, long, float, ".f32.s64", "=f", "l")
DIRECTED(float, ulong, float, ".f32.u64", "=f", "l")
DIRECTED(float, double, float, ".f32.f64", "=f", "d")
DIRECTED(double, long, double, ".f64.s64", "=d", "l")
DIRECTED(double, ulong, double, ".f64.u64", "=d", "l")
DIRECTED(half, float, ushort, ".f16.f32", "=h", "f")
DIRECTED(half, double, ushort, ".f16.f64", "=h", "d")

CONVERSION(half, float, , x)
CONVERSION(half, float, _rte, x)
CONVERSION(half, double, , x)
CONVERSION(half, double, _rte, x)

#define EACH_ROUNDING(DEFINE, T) \
  DEFINE(T, ) DEFINE(T, _rte) DEFINE(T, _rtz) DEFINE(T, _rtp) DEFINE(T, _rtn)

// A float holds every half, and every integer that is in half's range.
#define FROM_HALF(T, suffix) CONVERSION(T, half, suffix, x)
#define THROUGH_FLOAT(T, suffix)                              \
  CONVERSION(half, T, suffix, convert_half##suffix((float)x)) \
  CONVERSION(T, half, suffix, convert_##T##suffix((float)x))  \
  CONVERSION(T, half, _sat##suffix, convert_##T##_sat##suffix((float)x))
#define WITH_HALF(T, DEFINE) EACH_ROUNDING(DEFINE, T)
EACH_FLOAT(WITH_HALF, FROM_HALF)
EACH_INTEGER(WITH_HALF, THROUGH_FLOAT)

// libclc's stores that round up or down take tiny numbers to zero.

#define STORE_HALVES(F, space, suffix, n, stride)                              \
  BUILTIN void vstore_half##n##suffix(F##n x, size_t offset, space half* p) {  \
    vstore##n(convert_half##n##suffix(x), offset, p);                          \
  }                                                                            \
  BUILTIN void vstorea_half##n##suffix(F##n x, size_t offset, space half* p) { \
    vstore_half##n##suffix(x, 0, p + offset * stride);                         \
  }
#define STORE_HALF(F, space, suffix)                                    \
  BUILTIN void vstore_half##suffix(F x, size_t offset, space half* p) { \
    p[offset] = convert_half##suffix(x);                                \
  }                                                                     \
  STORE_HALVES(F, space, suffix, 2, 2)                                  \
  STORE_HALVES(F, space, suffix, 3, 4)                                  \
  STORE_HALVES(F, space, suffix, 4, 4)                                  \
  STORE_HALVES(F, space, suffix, 8, 8)                                  \
  STORE_HALVES(F, space, suffix, 16, 16)
#define STORES_OF_HALF(F, space) STORE_HALF(F, space, _rtp) STORE_HALF(F, space, _rtn)
STORES_OF_HALF(float, global)
STORES_OF_HALF(float, local)
STORES_OF_HALF(float, generic)
STORES_OF_HALF(double, global)
STORES_OF_HALF(double, local)
STORES_OF_HALF(double, generic)
