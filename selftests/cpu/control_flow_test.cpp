#include <kernelcheck/rng.h>

#include <numeric>

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using testing::Each;
using testing::ElementsAre;

// The same text is compiled for the host, as the reference, and for the device.
#define KC_FOR_BOTH(name, ...)                                          \
  unsigned name(unsigned n) __VA_ARGS__ const char* const name##_text = \
      "uint f(uint n)" #__VA_ARGS__;

// clang-format off
KC_FOR_BOTH(collatz, {
  unsigned steps = 0;
  for (n += 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
})
KC_FOR_BOTH(nested_loops, {
  unsigned sum = 0;
  unsigned seen[8] = {0};
  for (unsigned i = 0; i < n % 13; ++i) {
    if ((n + i) % 3 == 0) continue;
    for (unsigned j = i; j < 20; j += 1 + n % 4) {
      if ((n * j) % 11 == 7) break;
      if (sum > 300) return sum ^ seen[n % 8];
      sum += j + seen[(n + j) % 8]++;
    }
  }
  return sum;
})
KC_FOR_BOTH(two_ways_in, {
  unsigned value = n;
  if (n % 2 == 0) goto second;
  first: value = value * 5 + 1;
  second:
  switch (value % 7) { case 0: return value; case 1: value += 9; break; case 4: value ^= 3; break; default: value += 2; }
  if (value < 100000) goto first;
  return value;
})
// clang-format on

TEST(ControlFlow, DivergentThreadsEachGetTheirOwnAnswer) {
  const std::pair<std::string, unsigned (*)(unsigned)> functions[] = {
      {collatz_text, collatz}, {nested_loops_text, nested_loops}, {two_ways_in_text, two_ways_in}};
  for (const auto& [text, reference] : functions) {
    for (const int optimization : {0, 2}) {
      const Kernel kernel =
          opencl(text +
                 "kernel void k(global uint* y) { y[get_global_id(0)] = f(get_global_id(0)); }")
              .with_options({.optimization = optimization});
      for_each_simd_target([&] {
        auto y = empty<std::uint32_t>({210});
        run(kernel({.grid = 3, .block = 70}, out(y)));
        EXPECT_EQ(y.to_vector(), for_threads(210, reference)) << text;
      });
    }
  }
}

TEST(ControlFlow, LanesJoinAgainWhereverTheCompilerPutTheBlocks) {
  EXPECT_THAT(run_threads(R"(
      and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra cold;
    join: activemask.b32 %r0; bra done;
    cold: add.u32 %r1, %r1, %t; st.global.u32 [%x], 1; bra join;
    done:)"),
              Each(0xFFFFFFFF));
}

TEST(ControlFlow, LanesThatContinueWaitForTheRound) {
  EXPECT_THAT(run_threads(R"(
      mov.u32 %r0, -1; mov.u32 %r1, 0;
    round: activemask.b32 %r2; and.b32 %r0, %r0, %r2;
      add.u32 %r1, %r1, 1; setp.gt.u32 %p0, %r1, 4; @%p0 bra done;
      setp.lt.u32 %p1, %t, 7; @%p1 bra round;
      st.global.u32 [%x], 1; bra round;
    done:)"),
              Each(0xFFFFFFFF));
}

TEST(ControlFlow, JumpsThroughATable) {
  EXPECT_THAT(run_threads(R"(
      ways: .branchtargets a, b, c;
      brx.idx %t, ways;
    c: add.u32 %r0, %r0, 100;
    a: add.u32 %r0, %r0, 1;
    b: add.u32 %r0, %r0, 10;)",
                          3),
              ElementsAre(11, 10, 111));
}

TEST(ControlFlow, CallsWithRegistersAsParameters) {
  EXPECT_THAT(
      run_threads(
          "cvt.u64.u32 %rd0, %t; call (%r0), twice, (%rd0); call (%r0), twice, (%rd0);", 3,
          ".func (.reg .b32 r) twice(.reg .b64 n) { cvt.u32.u64 r, n; add.u32 r, r, r; ret; }"),
      ElementsAre(0, 2, 4));
}

TEST(ControlFlow, IndexesThreeDimensions) {
  const Kernel kernel = opencl(R"(kernel void k(global uint* y) {
      size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
      y[i] = i * 10 + get_work_dim();
    })");
  auto y = empty<std::uint32_t>({2 * 3 * 2 * 5 * 3 * 4});
  run(kernel({.grid = {2, 3, 2}, .block = {5, 3, 4}}, out(y)));
  EXPECT_EQ(y.to_vector(), for_threads(720, [](int i) { return i * 10 + 3; }));
}

TEST(ControlFlow, EveryAccessPatternMovesTheRightBytes) {
  for (const DType dtype : {u8, i16, u32, u64}) {
    const Kernel kernel =
        opencl(
            R"(kernel void k(global const T* x, global const int* at, global T* y, global T4* z) {
        int i = get_global_id(0);
        y[i] = x[at[i]];
        z[get_global_size(0) - 1 - i] = ((global const T4*)x)[at[i] / 4];
      })")
            .define("T", dtype)
            .define("T4", dtype == u8    ? "uchar4"
                          : dtype == i16 ? "short4"
                          : dtype == u32 ? "uint4"
                                         : "ulong4");
    const AnyTensor x = Rng(1).uniform(dtype, {400}, 0, 255);
    // Contiguous, uniform, in a narrow window, at the very end, and scattered.
    const auto at = from_function<int>({170}, [](std::int64_t i) {
      return static_cast<int>(i < 32    ? i + 3
                              : i < 64  ? 7
                              : i < 96  ? 20 + i % 5
                              : i < 128 ? 399 - i % 2
                                        : i * 37 % 400);
    });
    for_each_simd_target([&] {
      const AnyTensor y = AnyTensor::empty(x.type, {170});
      const AnyTensor z = AnyTensor::empty(x.type, {170, 4});
      run(kernel(nd_range(170, 170), in(x), in(at), out(y), out(z)));
      const Tensor<int> source(x.cast(i32));
      const Tensor<int> scalars(y.cast(i32));
      const Tensor<int> vectors(z.cast(i32));
      for (int i = 0; i < 170; ++i) {
        ASSERT_EQ(scalars[i], source[at[i]]) << dtype << " " << i;
        ASSERT_EQ(vectors(169 - i, i % 4), source[at[i] / 4 * 4 + i % 4]) << dtype << " " << i;
      }
    });
  }
}

TEST(ControlFlow, TheSeedPicksTheScheduleAndRepeatsIt) {
  const Kernel kernel = opencl(
      "kernel void k(global int* next, global int* y) { y[get_global_id(0)] = atomic_inc(next); }");
  const auto order = [&](std::uint64_t seed) {
    auto next = zeros<int>({1});
    auto y = empty<int>({70 * 96});
    run(kernel({.grid = 70, .block = 96}, inout(next), out(y)), {.seed = seed});
    EXPECT_EQ(next[0], 70 * 96);
    return y.to_vector();
  };
  EXPECT_EQ(order(5), order(5));
  EXPECT_NE(order(5), order(6));
}

}  // namespace
}  // namespace kc::cpu_test
