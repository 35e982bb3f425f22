#include "selftests/cpu/both_ways.h"

namespace kc::cpu_test {
namespace {

enum class Verdict { cleared, doubted, faulty };
using enum Verdict;

// On real threads, and with the blocks dealt to three shards.
void expect(Verdict verdict, const Call& call) {
  const BothWays kernel(call, cpu::make_table());
  for (const auto& [seed, shards] : {std::pair(0, 0), {3, 3}}) {
    const auto [is_clean, is_cleared] =
        kernel.run({.seed = static_cast<std::uint64_t>(seed)}, shards);
    EXPECT_EQ(is_clean, verdict != faulty) << "seed " << seed;
    EXPECT_EQ(is_cleared, verdict == cleared) << "seed " << seed;
  }
}

// `x` is inout, and `y` is an `out` tensor with an element for each thread.
void expect(Verdict verdict, const Launch& launch, const std::string& body) {
  SCOPED_TRACE(body);
  const std::int64_t threads = launch.grid.x * launch.block.x;
  auto x = iota<int>({4 * threads});
  auto y = empty<int>({threads});
  const Kernel kernel = opencl(R"(kernel void k(global int* x, global int* y) {
      local int s[300];
      const int t = get_local_id(0), i = get_global_id(0), n = get_global_size(0);
      )" + body + "}");
  expect(verdict, kernel(launch, inout(x), out(y)));
}

const Launch kLarge{.grid = 300, .block = 96};

TEST(Screen, ClearsTheUsualWaysToUseMemory) {
  expect(cleared, kLarge, "y[i] = x[i] *= 3;");
  expect(cleared, kLarge, "y[i] = x[i] + x[i + 1] + x[0];");
  expect(cleared, kLarge, "y[i] = x[i] + x[n + i]; x[i] = 1; x[n + i] = 2;");
  expect(cleared, kLarge, "y[i] = t; barrier(CLK_GLOBAL_MEM_FENCE); x[i] = y[i ^ 5];");
  expect(cleared, kLarge, "s[t] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = s[95 - t];");
  expect(cleared, kLarge, "s[0] = 4; barrier(CLK_LOCAL_MEM_FENCE); y[i] = s[0];");
  expect(cleared, kLarge, "y[i] = atomic_inc(x); atomic_max(x + 1, *(volatile global int*)x);");
}

TEST(Screen, DoubtsARaceBetweenTheFirstBlockAndTheLast) {
  expect(faulty, kLarge, "y[i] = 1; if (i == n - 1) y[0] = 2;");
  expect(faulty, kLarge, "y[i] = i == n - 1 ? x[0] : 0; if (i == 0) x[0] = 2;");
  expect(faulty, kLarge, "y[i] = i == 0 ? x[0] : 0; if (i == n - 1) x[0] = 2;");
  expect(faulty, kLarge, "y[i] = 1; if (i == 0) x[0] = 2; if (i == n - 1) atomic_inc(x);");
}

TEST(Screen, RemembersTheReadsOfEarlierBlocksPastABarrier) {
  const std::string body =
      "y[i] = x[0] + x[1]; barrier(CLK_GLOBAL_MEM_FENCE); if (i == n - 1) x[0] = 2;";
  expect(cleared, {.grid = 1, .block = 64}, body);
  expect(faulty, {.grid = 4, .block = 64}, body);
}

TEST(Screen, DoubtsWhatOnlyTheLastBlockGetsWrong) {
  expect(faulty, kLarge, "if (i != n - 1) y[i] = 1;");
  expect(faulty, kLarge, "y[i] = x[4 * i + 4];");
  expect(faulty, kLarge,
         "if (i != n - 1) s[t] = 1; barrier(CLK_LOCAL_MEM_FENCE); y[i] = s[95 - t];");
  expect(faulty, kLarge, "y[i] = 100 / (n - x[i] - 1);");
  expect(faulty, kLarge,
         "y[i] = 1; if (i == n - 1) return; barrier(CLK_LOCAL_MEM_FENCE); x[i] = 0;");
}

TEST(Screen, StartsAgainFromTheSameInputsWhenAShortcutFailsLate) {
  expect(cleared, kLarge,
         "y[i] = x[i] += 5; if (i == n - 1) x[n + i] = x[2 * n + i] + x[i + 1];"
         "barrier(CLK_GLOBAL_MEM_FENCE); if (i == n - 2) x[i + 1] += 1;");
}

TEST(Screen, LeavesPrintingAndFencesToTheFullChecks) {
  expect(cleared, {.block = 32}, R"(y[i] = 1; if (x[i] < 0) printf("%d", i);)");
  expect(doubted, {.block = 32}, R"(y[i] = 1; if (x[i] == 3) printf("%d", i);)");
  expect(doubted, {.block = 32}, "y[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); x[i] = 0;");
}

// One block of 64. `%r1` is the thread's own word of `s`, and `x` has 2,048 elements.
void expect_of_ptx(Verdict verdict, const std::string& body) {
  SCOPED_TRACE(body);
  auto x = iota<int>({2048});
  const Kernel kernel = ptx(R"(.shared .align 16 .b8 s[256];
      mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1; mad.wide.u32 %rd0, %t, 4, %x;
      setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, 1; )" +
                            body);
  expect(verdict, kernel({.block = 64}, inout(x), nullptr));
}

const std::string kFill = "st.shared.u32 [%r1], %t; bar.sync 0;";

TEST(Screen, RemembersEveryLaneThatRead) {
  const std::string reads = kFill + "@%p0 ld.shared.u32 %r0, [s]; @%p1 ld.shared.u32 %r0, [s];";
  expect_of_ptx(faulty, reads + "@%p1 st.shared.u32 [s], 5;");
  expect_of_ptx(cleared, reads + "bar.warp.sync -1; @%p1 st.shared.u32 [s], 5;");
  expect_of_ptx(faulty, reads +
                            "and.b32 %r2, %t, 1; shl.b32 %r2, 0x55555555, %r2; bar.warp.sync %r2;"
                            "@%p1 st.shared.u32 [s], 5;");
}

TEST(Screen, KeepsAtomicsApartFromReads) {
  const std::string update = "@%p0 red.shared.add.u32 [s], 1;";
  expect_of_ptx(faulty, kFill + update + "@%p1 ld.shared.u32 %r0, [s];");
  expect_of_ptx(faulty, kFill + "@%p1 ld.shared.u32 %r0, [s];" + update);
  expect_of_ptx(cleared, kFill + update + "@%p1 ld.shared.u32 %r0, [s+4];");
}

TEST(Screen, FollowsUndefinedValuesThroughSharedMemory) {
  const std::string copy_out = "bar.sync 0; ld.shared.u32 %r0, [%r1]; st.u32 [%rd0], %r0;";
  const std::string spoil = "@%p0 st.shared.u32 [s], %r9; bar.sync 0;";
  expect_of_ptx(faulty, kFill + spoil + copy_out);
  expect_of_ptx(cleared, kFill + spoil + "@%p1 st.shared.u32 [s], 1;" + copy_out);
  expect_of_ptx(
      cleared,
      spoil + "ld.shared.u32 %r0, [%r1]; selp.b32 %r0, %r0, 1, %p0; @!%p0 st.u32 [%rd0], %r0;");
  // Two lanes store one value, and only one of them has it defined.
  expect_of_ptx(
      faulty, kFill + "@%p1 mov.u32 %r9, 0; setp.lt.u32 %p2, %t, 2; @%p2 st.shared.u32 [s], %r9;" +
                  copy_out);
  // There are as many stores as words.
  expect_of_ptx(faulty, "and.b32 %r2, %r1, -5; st.shared.u32 [%r2], 1;" + copy_out);
}

TEST(Screen, MarksARowThatCrossesAPage) {
  // The first store puts the next page's marks elsewhere.
  const std::string row =
      "@%p0 st.u32 [%x+8000], 1; @%p0 ld.u32 %r0, [%x+8000]; st.u32 [%rd0+4064], %t;";
  expect_of_ptx(cleared, row + "bar.sync 0; ld.u32 %r0, [%rd0+4096];");
  expect_of_ptx(faulty, "@%p0 ld.u32 %r0, [%x+4096];" + row);
}

TEST(Screen, DoubtsACopyFromMemoryThatMayChange) {
  expect_of_ptx(faulty,
                "cp.async.ca.shared.global [%r1], [%rd0], 4; st.u32 [%rd0], 9; cp.async.wait_all;");
}

TEST(Screen, HoldsAKernelToItsViews) {
  auto whole = iota<int>({40});
  auto view = whole.view({32}, {1}, 4);
  auto y = empty<int>({32});
  const auto kernel = [](const std::string& body) {
    return opencl("kernel void k(global int* x, global int* y) { int i = get_local_id(0);" + body +
                  "}");
  };
  const Launch launch{.block = 32};
  expect(cleared, kernel("y[i] = x[i];")(launch, in(view), out(y)));
  expect(faulty, kernel("y[i] = x[i + 1];")(launch, in(view), out(y)));
  expect(cleared, kernel("y[i] = x[i] = 1;")(launch, inout(view), out(y)));
  expect(faulty, kernel("y[i] = x[i + 1] = 1;")(launch, inout(view), out(y)));

  auto nothing = whole.view({0}, {1}, 4);
  const Call past_the_end = kernel("y[i] = x[i] = 1;")(launch, out(nothing), out(y));
  expect(faulty, past_the_end);
  EXPECT_THAT(try_run(past_the_end).findings,
              IsOnly(FindingKind::out_of_bounds, "outside the view"));
}

TEST(Screen, GivesWayWhereTheFullChecksDoWithUndefinedValuesAbout) {
  expect_of_ptx(cleared, R"(mov.u32 %r2, 0; mov.u32 %r5, 0;
      again: ld.shared.u32 %r3, [s]; atom.global.add.u32 %r4, [%x+4096], 1;
      mad.lo.u32 %r5, %r5, 31, %r4; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, 40000; @%p0 bra again;
      st.global.u32 [%rd0], %r5;)");
}

// Marks have room for 65,536 barriers.
TEST(Screen, KeepsItsMarksWhenItsClockStartsAgain) {
  const auto after_barriers = [](const std::string& ending) {
    return "if (t > 0) s[t] = t; for (int k = x[0]; k < 70000; ++k) barrier(CLK_LOCAL_MEM_FENCE);" +
           ending;
  };
  expect(cleared, {.grid = 2, .block = 2}, after_barriers("y[i] = s[x[1]];"));
  expect(faulty, {.grid = 2, .block = 2}, after_barriers("y[i] = s[x[0]];"));
  expect(faulty, {.grid = 2, .block = 2}, after_barriers("s[t] = 9; y[i] = s[x[1]];"));
}

Call add_floats(const Launch& launch, int rounds, int idle_steps) {
  const Kernel kernel = ptx(R"(
      mov.u32 %r1, %ctaid.x; mad.lo.u32 %r1, %r1, 1000, %t; mov.u32 %r2, 0;
      again: mad.lo.u32 %r1, %r1, 1664525, 1013904223; cvt.rn.f32.s32 %f0, %r1;
      mov.u32 %r4, %laneid; mad.wide.u32 %rd0, %r4, 4, %x; red.global.add.f32 [%rd0], %f0;
      mov.u32 %r3, 0; idle: add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, )" +
                            std::to_string(idle_steps) + R"(; @%p0 bra idle;
      add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, )" +
                            std::to_string(rounds) + "; @%p0 bra again;");
  auto sum = zeros<float>({32});
  return kernel(launch, inout(sum), nullptr);
}

TEST(Screen, AddsFloatsInTheOrderOfTheFullChecks) {
  expect(cleared, add_floats({.grid = 200, .block = 96}, 3, 1));
  expect(cleared, add_floats({.grid = 2, .block = 64}, 4, 150'000));  // Warps give way.
  expect(cleared, add_floats({.grid = 2, .block = 64}, 9000, 1));     // Too many to keep waiting.
}

}  // namespace
}  // namespace kc::cpu_test
