#define MAD_HI(T, n) \
  BUILTIN T##n mad_hi(T##n a, T##n b, T##n c) { return mul_hi(a, b) + c; }
#define MAD_HI_FAMILY(T) MAD_HI(T, ) EACH_WIDTH(MAD_HI, T)

MAD_HI_FAMILY(char)
MAD_HI_FAMILY(uchar)
MAD_HI_FAMILY(short)
MAD_HI_FAMILY(ushort)
MAD_HI_FAMILY(int)
MAD_HI_FAMILY(uint)
MAD_HI_FAMILY(long)
MAD_HI_FAMILY(ulong)
