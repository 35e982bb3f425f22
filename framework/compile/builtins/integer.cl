#define MAD_HI(T, n) \
  BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }

#define INTEGER_FUNCTIONS(T, unused)                                \
  EACH_SIZE(MAD_HI, T)                                              \
  BUILTIN T ctz(T x) { return popcount((T)(~x & ((ulong)x - 1))); } \
  UNARY_VECTORS(T, ctz)
EACH_INTEGER(INTEGER_FUNCTIONS, )

// cl_khr_integer_dot_product.

#define DOT_PRODUCT(R, A, B, signs)                                                           \
  BUILTIN R dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }           \
  BUILTIN R dot_acc_sat(A a, B b, R sum) { return add_sat(dot(a, b), sum); }                  \
  BUILTIN R dot_4x8packed_##signs##_##R(uint a, uint b) { return dot(as_##A(a), as_##B(b)); } \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) {                      \
    return dot_acc_sat(as_##A(a), as_##B(b), sum);                                            \
  }
DOT_PRODUCT(uint, uchar4, uchar4, uu)
DOT_PRODUCT(int, char4, char4, ss)
DOT_PRODUCT(int, uchar4, char4, us)
DOT_PRODUCT(int, char4, uchar4, su)
