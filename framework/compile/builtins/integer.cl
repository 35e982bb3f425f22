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

// libclc's versions of these saturate the wrong way for some signed operands.

#define SUB_SAT(T, n) \
  BUILTIN T##n sub_sat(T##n a, T##n b) { return __builtin_elementwise_sub_sat(a, b); }
EACH_SIZE(SUB_SAT, int)
EACH_SIZE(SUB_SAT, long)

// The sum has 128 bits, and fits when its high half is only the sign of its low half.
#define MAD_SAT(unused, n)                                                            \
  BUILTIN long##n mad_sat(long##n a, long##n b, long##n c) {                          \
    const ulong##n low = as_ulong##n(a) * as_ulong##n(b) + as_ulong##n(c);            \
    const long##n carry = low < as_ulong##n(c) ? (long##n)1 : (long##n)0;             \
    const long##n high = mul_hi(a, b) + (c >> 63) + carry;                            \
    return high == as_long##n(low) >> 63 ? as_long##n(low) : (high >> 63) ^ LONG_MAX; \
  }
EACH_SIZE(MAD_SAT, )
