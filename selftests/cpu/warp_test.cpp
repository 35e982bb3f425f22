#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using testing::Each;

void expect_per_thread(const std::string& body, const std::function<std::uint32_t(int)>& expected,
                       int threads = 32) {
  for_each_simd_target(
      [&] { EXPECT_EQ(run_threads(body, threads), for_threads(threads, expected)) << body; });
}

TEST(Warp, Shuffles) {
  expect_per_thread("shfl.sync.down.b32 %r0, %t, 3, 31, -1;",
                    [](int t) { return t < 29 ? t + 3 : t; });
  expect_per_thread("shfl.sync.up.b32 %r0, %t, 2, 0x1800, -1;",
                    [](int t) { return t % 8 < 2 ? t : t - 2; });
  expect_per_thread("shfl.sync.bfly.b32 %r0, %t, 5, 31, -1;", [](int t) { return t ^ 5; }, 64);
  expect_per_thread("shfl.sync.idx.b32 %r0, %t, 17, 0x101F, -1;",
                    [](int t) { return t / 16 * 16 + 1; });
  expect_per_thread(
      "mov.u32 %r1, %t; shfl.sync.down.b32 %r1|%p0, %r1, %r1, 31, -1; selp.u32 %r0, %r1, 99, %p0;",
      [](int t) { return t < 16 ? 2 * t : 99; });
}

TEST(Warp, Votes) {
  const std::string vote = "setp.lt.u32 %p0, %t, 36;";
  const std::string result = "selp.u32 %r0, 1, 0, %p1;";
  expect_per_thread(
      vote + "vote.sync.ballot.b32 %r0, !%p0, -1;", [](int t) { return t < 32 ? 0 : 0xF0; }, 40);
  expect_per_thread(
      vote + "vote.sync.all.pred %p1, %p0, -1;" + result, [](int t) { return t < 32; }, 96);
  expect_per_thread(
      vote + "vote.sync.any.pred %p1, %p0, -1;" + result, [](int t) { return t < 64; }, 96);
  expect_per_thread(
      vote + "vote.sync.uni.pred %p1, %p0, -1;" + result, [](int t) { return t / 32 != 1; }, 96);
}

TEST(Warp, MatchesAndReduces) {
  expect_per_thread("shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;",
                    [](int t) { return 0xFU << (t / 4 * 4); });
  expect_per_thread(
      "div.u32 %r1, %t, 40; match.all.sync.b32 %r0|%p0, %r1, -1;",
      [](int t) { return t < 32 ? ~0U : 0; }, 64);
  expect_per_thread("sub.s32 %r1, %t, 9; redux.sync.min.s32 %r0, %r1, -1;", [](int) { return -9; });
  expect_per_thread(
      "and.b32 %r1, %t, 16; shl.b32 %r1, 0xFFFF, %r1; redux.sync.add.u32 %r0, %t, %r1;",
      [](int t) { return t < 16 ? 120 : 376; });
}

TEST(Warp, LanesMeetFromDifferentInstructions) {
  expect_per_thread(R"(
      setp.lt.u32 %p0, %t, 16; add.u32 %r1, %t, 100; add.u32 %r2, %t, 200; @%p0 bra low;
      shfl.sync.bfly.b32 %r0, %r2, 16, 31, -1; bra done;
    low: shfl.sync.bfly.b32 %r3, %r1, 16, 31, -1; add.u32 %r0, %r3, 1000;
    done:)",
                    [](int t) { return t < 16 ? 1216 + t : 84 + t; });
}

TEST(Warp, BarriersReduce) {
  const std::string vote = "setp.lt.u32 %p0, %t, 41;";
  expect_per_thread(vote + "bar.red.popc.u32 %r0, 0, %p0;", [](int) { return 41; }, 70);
  expect_per_thread(
      vote + "bar.red.and.pred %p1, 0, %p0; selp.u32 %r0, 1, 2, %p1;", [](int) { return 2; }, 70);
  expect_per_thread(
      vote + "barrier.red.or.pred %p1, 0, !%p0; selp.u32 %r0, 1, 2, %p1;", [](int) { return 1; },
      70);
}

TEST(Warp, ANamedBarrierHandsDataOn) {
  expect_per_thread(
      R"(
      .shared .align 4 .b32 box; setp.lt.u32 %p0, %t, 32; @%p0 bra consume;
      setp.ge.u32 %p1, %t, 64; @%p1 bra done;
      st.shared.u32 [box], 7; bar.arrive 1, 64; bra done;
    consume: bar.sync 1, 64; ld.shared.u32 %r0, [box];
    done:)",
      [](int t) { return t < 32 ? 7 : 0; }, 96);
}

TEST(Warp, AtomicsTakeTurns) {
  const auto total = [](const std::string& update) {
    return run_threads("add.u32 %r1, %t, 1;" + update + "bar.sync 0; ld.global.u32 %r0, [%x];", 40);
  };
  EXPECT_THAT(total("red.global.add.u32 [%x], %r1;"), Each(820));
  EXPECT_THAT(total("atom.max.s32 _, [%x], %r1;"), Each(40));
  EXPECT_THAT(total("atom.global.inc.u32 %r2, [%x], 6;"), Each(40 % 7));
  EXPECT_THAT(total("atom.global.dec.u32 %r2, [%x], 6;"), Each(2));
  EXPECT_THAT(total("atom.global.xor.b32 %r2, [%x], %r1;"), Each(40));
  EXPECT_THAT(total("atom.global.cas.b32 %r2, [%x], %t, %r1;"), Each(40));
  EXPECT_THAT(total("red.global.add.f32 [%x], 0.5;"), Each(std::bit_cast<std::uint32_t>(20.0F)));
  EXPECT_THAT(total("red.global.add.f32 [%x], 0f00000001;"), Each(0));
}

TEST(Warp, LanesOfOneWarpShareASpinLock) {
  EXPECT_THAT(run_threads(R"(
    again: atom.acquire.gpu.global.cas.b32 %r1, [%x], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra again;
      ld.global.u32 %r2, [%x+4]; add.u32 %r2, %r2, 1; st.global.u32 [%x+4], %r2;
      st.release.gpu.global.u32 [%x], 0;
      bar.sync 0; ld.global.u32 %r0, [%x+4];)",
                          96),
              Each(96));
}

TEST(Warp, BlocksMeetAtAGridBarrier) {
  const Kernel kernel = ptx(R"(
      red.release.gpu.global.add.u32 [%x], 1;
    wait: ld.acquire.gpu.global.u32 %r0, [%x]; setp.lt.u32 %p0, %r0, 6400; @%p0 bra wait;
      red.global.min.u32 [%y], %r0;)");
  auto arrived = zeros<int>({1});
  auto least = full<int>({1}, 99999);
  run(kernel({.grid = 100, .block = 64}, inout(arrived), inout(least)));
  EXPECT_EQ(least[0], 6400);
}

}  // namespace
}  // namespace kc::cpu_test
