// Every family starts from these. A builtin has no debug information and is always inlined, so its
// instructions take the line of the user's call.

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
