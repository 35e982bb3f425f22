// Every family starts from these. A builtin has no debug information and is always inlined, so its
// instructions take the line of the user's call.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable, always_inline))

// Defines f on the vectors of T, from f on T.
#define UNARY_VECTORS(T, f)                                   \
  BUILTIN T##2 f(T##2 x) { return (T##2)(f(x.lo), f(x.hi)); } \
  BUILTIN T##3 f(T##3 x) { return (T##3)(f(x.xy), f(x.z)); }  \
  BUILTIN T##4 f(T##4 x) { return (T##4)(f(x.lo), f(x.hi)); } \
  BUILTIN T##8 f(T##8 x) { return (T##8)(f(x.lo), f(x.hi)); } \
  BUILTIN T##16 f(T##16 x) { return (T##16)(f(x.lo), f(x.hi)); }

// The same for f(T, U).
#define BINARY_VECTORS(T, U, f)                                                   \
  BUILTIN T##2 f(T##2 x, U##2 y) { return (T##2)(f(x.lo, y.lo), f(x.hi, y.hi)); } \
  BUILTIN T##3 f(T##3 x, U##3 y) { return (T##3)(f(x.xy, y.xy), f(x.z, y.z)); }   \
  BUILTIN T##4 f(T##4 x, U##4 y) { return (T##4)(f(x.lo, y.lo), f(x.hi, y.hi)); } \
  BUILTIN T##8 f(T##8 x, U##8 y) { return (T##8)(f(x.lo, y.lo), f(x.hi, y.hi)); } \
  BUILTIN T##16 f(T##16 x, U##16 y) { return (T##16)(f(x.lo, y.lo), f(x.hi, y.hi)); }

// Expands DEFINE(T, n) for each width n of a vector.
#define EACH_WIDTH(DEFINE, T) DEFINE(T, 2) DEFINE(T, 3) DEFINE(T, 4) DEFINE(T, 8) DEFINE(T, 16)

// The same, and for the scalar, whose n is empty.
#define EACH_SIZE(DEFINE, T) DEFINE(T, ) EACH_WIDTH(DEFINE, T)

// These expand DEFINE(T, with) for each type T of a kind.
#define EACH_NARROW_INTEGER(DEFINE, with) \
  DEFINE(char, with) DEFINE(uchar, with) DEFINE(short, with) DEFINE(ushort, with)
#define EACH_WIDE_INTEGER(DEFINE, with) \
  DEFINE(int, with) DEFINE(uint, with) DEFINE(long, with) DEFINE(ulong, with)
#define EACH_INTEGER(DEFINE, with) EACH_NARROW_INTEGER(DEFINE, with) EACH_WIDE_INTEGER(DEFINE, with)
#define EACH_FLOAT(DEFINE, with) DEFINE(half, with) DEFINE(float, with) DEFINE(double, with)
#define EACH_TYPE(DEFINE, with) EACH_INTEGER(DEFINE, with) EACH_FLOAT(DEFINE, with)

// The limits of each type, as LEAST_##T and MOST_##T.
#define LEAST_char CHAR_MIN
#define LEAST_uchar 0
#define LEAST_short SHRT_MIN
#define LEAST_ushort 0
#define LEAST_int INT_MIN
#define LEAST_uint 0
#define LEAST_long LONG_MIN
#define LEAST_ulong 0
#define LEAST_half -INFINITY
#define LEAST_float -INFINITY
#define LEAST_double -INFINITY
#define MOST_char CHAR_MAX
#define MOST_uchar UCHAR_MAX
#define MOST_short SHRT_MAX
#define MOST_ushort USHRT_MAX
#define MOST_int INT_MAX
#define MOST_uint UINT_MAX
#define MOST_long LONG_MAX
#define MOST_ulong ULONG_MAX
#define MOST_half INFINITY
#define MOST_float INFINITY
#define MOST_double INFINITY
