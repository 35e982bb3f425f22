// The decoder narrows and fuses these sequences. Each test is a way for that to change a result.

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

const std::string kUpperHalf = "shr.u64 %rd9, %rd0, 32; cvt.u32.u64 %r0, %rd9;";

TEST(IndexArithmetic, ATruncatedSumWrapsRound) {
  EXPECT_EQ(run_threads(R"(mul.wide.u32 %rd1, %t, 0x90000001; cvt.u64.u32 %rd2, %t;
      add.u64 %rd3, %rd1, %rd2; add.u64 %rd4, %rd3, 0x1FFFFFFFF; cvt.u32.u64 %r0, %rd4;)"),
            for_threads(32, [](std::uint32_t t) { return t * 0x90000002 - 1; }));
}

TEST(IndexArithmetic, AValueThatIsAlsoReadWholeKeepsItsUpperHalf) {
  EXPECT_EQ(run_threads("mul.wide.u32 %rd0, %t, 0x80000001; cvt.u32.u64 %r1, %rd0;" + kUpperHalf +
                        "add.u32 %r0, %r0, %r1;"),
            for_threads(32, [](std::uint32_t t) { return t / 2 + t * 0x80000001; }));
}

TEST(IndexArithmetic, AProductKeepsTheFactorsThatItHad) {
  EXPECT_EQ(run_threads("mov.u32 %r1, %t; mul.lo.u32 %r2, %r1, 3; add.u32 %r1, %r1, 9;"
                        "add.u32 %r0, %r2, %r1;"),
            for_threads(32, [](int t) { return 4 * t + 9; }));
  EXPECT_EQ(run_threads("mov.u32 %r1, %t; mul.lo.u32 %r1, %r1, 3; add.u32 %r0, %r1, 1;"),
            for_threads(32, [](int t) { return 3 * t + 1; }));
  EXPECT_EQ(run_threads(R"(mov.u32 %r1, %t; cvt.s64.s32 %rd1, %r1; mov.u32 %r1, 7;
      shl.b64 %rd2, %rd1, 30; add.u64 %rd0, %rd2, 0;)" +
                        kUpperHalf),
            for_threads(32, [](int t) { return t / 4; }));
}

TEST(IndexArithmetic, AScaledIndexKeepsItsSign) {
  const auto scaled = [](const std::string& widen, int shift) {
    return run_threads("sub.s32 %r1, %t, 16;" + widen + " %rd1, %r1; shl.b64 %rd2, %rd1, " +
                       std::to_string(shift) + "; add.u64 %rd0, 5, %rd2;" + kUpperHalf);
  };
  for (const int shift : {2, 30, 31}) {
    const auto upper_half = [&](std::uint64_t index) { return ((index << shift) + 5) >> 32; };
    EXPECT_EQ(scaled("cvt.s64.s32", shift),
              for_threads(32, [&](std::int64_t t) { return upper_half(t - 16); }));
    EXPECT_EQ(scaled("cvt.u64.u32", shift),
              for_threads(32, [&](std::uint32_t t) { return upper_half(t - 16); }));
  }
}

TEST(IndexArithmetic, ALowerHalfOutlivesTheNextRoundOfALoop) {
  EXPECT_EQ(run_threads(R"(mov.u32 %r1, 0; mov.u32 %r2, 0;
    again: add.u32 %r1, %r1, 1; mul.wide.u32 %rd1, %r1, %t; add.u32 %r0, %r0, %r2;
      cvt.u32.u64 %r2, %rd1; setp.lt.u32 %p0, %r1, 4; @%p0 bra again;)"),
            for_threads(32, [](int t) { return (1 + 2 + 3) * t; }));
}

}  // namespace
}  // namespace kc::cpu_test
