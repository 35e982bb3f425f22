// libclc's native functions are LLVM intrinsics that the PTX back end cannot select.

#define NATIVE(f, value)                              \
  BUILTIN float native_##f(float x) { return value; } \
  UNARY_VECTORS(float, native_##f)

NATIVE(sin, __nvvm_sin_approx_f(x))
NATIVE(cos, __nvvm_cos_approx_f(x))
NATIVE(tan, native_sin(x) / native_cos(x))
NATIVE(exp2, __nvvm_ex2_approx_f(x))
NATIVE(exp, native_exp2(1 / M_LN2_F * x))
NATIVE(exp10, native_exp2(M_LN10_F / M_LN2_F * x))
NATIVE(log2, __nvvm_lg2_approx_f(x))
NATIVE(log, native_log2(x) * M_LN2_F)
NATIVE(log10, M_LN2_F / M_LN10_F * native_log2(x))

BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
BINARY_VECTORS(float, float, native_powr)

// libclc's ldexp flushes subnormal results to zero.

static double power_of_two(int n) { return as_double((long)(n + 1023) << 52); }

// The product is exact in a double, and so is rounded once.
BUILTIN float ldexp(float x, int n) { return (float)(x * power_of_two(clamp(n, -300, 300))); }

// Only the last step may land among the subnormals, or the result would be rounded twice. An
// earlier one that does is followed by a factor small enough to make the result zero anyway.
BUILTIN double ldexp(double x, int n) {
  n = clamp(n, -2200, 2200);
  for (int i = 0; i < 2; ++i) {
    const int step = n > 1023 ? 1023 : n < -1022 ? DBL_MANT_DIG - 1022 : 0;
    x *= power_of_two(step);
    n -= step;
  }
  return x * power_of_two(n);
}

BINARY_VECTORS(float, int, ldexp)
BINARY_VECTORS(double, int, ldexp)

#define LDEXP_BY_SCALAR(T, n) \
  BUILTIN T##n ldexp(T##n x, int k) { return ldexp(x, (int##n)k); }
EACH_WIDTH(LDEXP_BY_SCALAR, float)
EACH_WIDTH(LDEXP_BY_SCALAR, double)

#define SMOOTHSTEP_BY_SCALARS(T, n) \
  BUILTIN T##n smoothstep(T a, T b, T##n x) { return smoothstep((T##n)a, (T##n)b, x); }
EACH_WIDTH(SMOOTHSTEP_BY_SCALARS, double)
