#include <kernelcheck/error.h>

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(Bounds, NamesTheLineTheThreadAndTheElement) {
  const int line = __LINE__ + 3;
  const Kernel kernel = opencl(R"(kernel void k(global const float* x, global float* y, int n) {
      int i = get_global_id(0);
      if (i < n) y[i] = x[0];
    })");
  const auto x = zeros<float>({1});
  auto y = empty<float>({250});
  run(kernel(cover(250, {.block = 64}), in(x), out(y), 250));

  const auto findings = try_run(kernel(cover(250, {.block = 64}), in(x), out(y), 256)).findings;
  ASSERT_THAT(findings,
              IsOnly(out_of_bounds,
                     "thread (58,0,0) of block (3,0,0) writes y[250], but y has 250 elements"));
  EXPECT_EQ(findings[0].count, 6);
  EXPECT_THAT(findings[0].locations, testing::ElementsAre(Location{__FILE__, line}));
}

TEST(Bounds, EachArrayOfEachSpaceHasItsOwn) {
  const Kernel kernel = opencl(R"(
    constant int table[4] = {1, 2, 3, 4}; constant int other[4] = {5, 6, 7, 8};
    kernel void k(global const int* at, global int* y, local int* first, local int* second) {
      local int a[4], b[4];
      int u[4], v[4];
      for (int i = 0; i < at[8]; ++i) a[i] = b[i] = u[i] = first[i] = i, v[i] = second[i] = -i;
      *y = table[at[0]] + other[at[1]] + a[at[2]] + b[at[3]] + u[at[4]] + v[at[5]] + first[at[6]] + second[at[7]];
    })");
  const auto findings = [&](int which, int index) {
    auto at = zeros<int>({9});
    at[8] = 4;
    at[which] = index;
    auto y = empty<int>({1});
    return try_run(kernel({}, in(at), out(y), local<int>(4), local<int>(4))).findings;
  };
  const std::string names[] = {"table",         "other",         "local a",     "local b",
                               "private array", "private array", "local first", "local second"};
  for (int which = 0; which < 8; ++which) {
    EXPECT_THAT(findings(which, 3), IsEmpty());
    EXPECT_THAT(findings(which, 4), IsOnly(out_of_bounds, names[which] + "[4]"));
    EXPECT_THAT(findings(which, -1), IsOnly(out_of_bounds, names[which] + "[-1]"));
  }
}

// Unoptimised code keeps its variables in the frame, and takes the address of only some.
TEST(Bounds, AVariableAfterANarrowerArrayKeepsItsAlignment) {
  const auto store_at = [](const std::string& offset) {
    return findings_of(R"(
        .local .align 8 .b8 __local_depot0[24]; .reg .b64 %SP, %SPL;
        mov.u64 %SPL, __local_depot0; cvta.local.u64 %SP, %SPL;
        add.u64 %rd0, %SP, 4; st.u32 [%rd0], %t;
        st.u64 [%SP+)" +
                       offset + "], %x;");
  };
  EXPECT_THAT(store_at("8"), IsEmpty());
  EXPECT_THAT(store_at("10"), IsOnly(misaligned, "8 bytes"));
}

TEST(Bounds, NoAddressReachesTheHost) {
  EXPECT_THAT(findings_of("st.u32 [8], 1;"),
              IsOnly(out_of_bounds, "through a null pointer, at byte 8"));
  EXPECT_THAT(findings_of("ld.global.u32 %r0, [%x+0x100000000];"),
              IsOnly(out_of_bounds, "x[1073741824]"));
  EXPECT_THAT(findings_of("red.shared.add.u32 [%t], 1;"),
              IsOnly(out_of_bounds, "far from any array"));
  EXPECT_THAT(findings_of("ld.global.v4.u32 {%r0, _, _, _}, [%y];", 3),
              IsOnly(out_of_bounds, "16 bytes at y[0]"));
  EXPECT_THAT(findings_of("st.u32 [c], 1;", 1, ".const .u32 c;"),
              IsOnly(input_modified, "constant c[0], which is read-only"));

  int host = 0;
  const std::string address = std::to_string(reinterpret_cast<std::uintptr_t>(&host));
  EXPECT_THAT(findings_of("st.u32 [" + address + "], 1;"), IsOnly(out_of_bounds, "in no buffer"));
  EXPECT_EQ(host, 0);
}

TEST(Bounds, OneStrayLaneDoesNotHideAmongTheRest) {
  for_each_simd_target([] {
    for (const std::string stray : {"256", "-4", "0x100000000", "0x40000000"}) {
      EXPECT_THAT(findings_of("setp.eq.u32 %p0, %t, 19; selp.b64 %rd0, " + stray +
                              ", 0, %p0; add.u64 %x, %x, %rd0; ld.global.u32 %r0, [%x];"),
                  IsOnly(out_of_bounds, "thread (19,0,0)"));
    }
  });
}

TEST(Bounds, AMisalignedAccessEndsTheLaunch) {
  EXPECT_THAT(findings_of("ld.global.v2.u32 {%r0, %r1}, [%x+8];"), IsEmpty());
  EXPECT_THAT(findings_of("ld.global.v2.u32 {%r0, %r1}, [%x+12];"),
              IsOnly(misaligned, "8 bytes at x[3]", "4 bytes past"));
}

TEST(Bounds, AFindingInTritonsLibraryNamesTheUsersLine) {
  const auto findings =
      findings_of(R"(
      .loc 1 23 5
      .loc 2 216 16, function_name sum, inlined_at 1 23 5
      ld.global.u32 %r0, [%x+1000000];)",
                  32, R"(.file 1 "mine.py" .file 2 "/site-packages/triton/language/standard.py")");
  ASSERT_THAT(findings, IsOnly(out_of_bounds));
  EXPECT_THAT(findings[0].locations, testing::ElementsAre(Location{"mine.py", 23}));
}

TEST(Termination, EndlessLoopsAreHangs) {
  EXPECT_THAT(findings_of("again: bra again;"), IsOnly(hang, "going round"));
  EXPECT_THAT(findings_of("again: bar.sync 0; bra again;", 64),
              IsOnly(hang, "KC_INSTRUCTION_BUDGET"));
  EXPECT_THAT(
      findings_of("again: ld.volatile.u32 %r1, [%x]; setp.eq.u32 %p0, %r1, 0; @%p0 bra again;"),
      IsOnly(hang, "still waiting"));
}

TEST(Termination, TheBudgetStartsAgainWhenAThreadFinishes) {
  const Kernel kernel = ptx(
      "mov.u32 %r0, 0; again: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 500000; @%p0 bra again;");
  run(kernel({.grid = 8}, nullptr, nullptr), {.instruction_budget = 2'000'000});
  EXPECT_THAT(
      try_run(kernel({.grid = 8}, nullptr, nullptr), {.instruction_budget = 500'000}).findings,
      IsOnly(hang));
}

TEST(Termination, SynchronisationCountsForWhatItCosts) {
  // The first fence keeps it from the screen, where nothing is as slow.
  const auto repeating = [](const std::string& step) {
    return findings_of(
        "membar.gl; and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1; mov.u32 %r2, 0; again:" + step +
            "add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, 20000; @%p0 bra again;",
        32);
  };
  EXPECT_THAT(repeating("bar.warp.sync -1;"), IsEmpty());
  EXPECT_THAT(repeating("bar.warp.sync %r1;"), IsOnly(hang));
  EXPECT_THAT(repeating("membar.gl;"), IsOnly(hang));
}

TEST(Termination, NewOutputRenewsTheBudget) {
  const Kernel kernel = opencl(R"(kernel void k(global int* y, int n, int mask) {
      for (int i = 0; i < n; ++i) y[i & mask] = i;
    })");
  auto y = empty<int>({1 << 19});
  run(kernel({}, out(y), 1 << 19, -1), {.instruction_budget = 1'500'000});
  EXPECT_THAT(try_run(kernel({}, out(y), 1 << 19, 7), {.instruction_budget = 1'500'000}).findings,
              IsOnly(hang));
}

TEST(Termination, AHangNamesTheLoopThatDoesNotEnd) {
  const int line = __LINE__ + 2;
  const Kernel kernel = opencl(R"(kernel void k(global int* y, int outer_step, int inner_step) {
      for (uint i = 0; i < 100; i += outer_step) {
        for (uint j = 0; j < 1000; j += inner_step) {
          y[j % 4] += i;
        }
      }
    })");
  const auto line_of = [&](int outer_step, int inner_step) {
    auto y = zeros<int>({4});
    return try_run(kernel({}, inout(y), outer_step, inner_step), {.instruction_budget = 3'000'000})
        .findings.at(0)
        .locations.at(0)
        .line;
  };
  EXPECT_EQ(line_of(0, 1), line);
  EXPECT_EQ(line_of(1, 0), line + 1);
}

TEST(Termination, ATimeoutEndsAHugeGrid) {
  EXPECT_THAT(try_run(ptx("")({.grid = 1 << 28}, nullptr, nullptr), {.timeout = 0.01}).findings,
              IsOnly(hang, "KC_TIMEOUT"));
}

TEST(Termination, TrapsAndInvalidOperands) {
  EXPECT_THAT(findings_of("setp.eq.u32 %p0, %t, 5; @%p0 trap;"),
              IsOnly(assertion, "thread (5,0,0)", "trap"));
  EXPECT_THAT(findings_of("bar.sync 16;"), IsOnly(device_fault, "barrier 16"));
  EXPECT_THAT(findings_of("w: .branchtargets a; brx.idx %t, w; a:"),
              IsOnly(device_fault, "entry 1 of a table of 1"));
}

TEST(Termination, WarpsMustAgreeOnABarriersCount) {
  const auto counts = [](const std::string& first, const std::string& others) {
    return findings_of("setp.lt.u32 %p0, %t, 32; selp.u32 %r1, " + first + ", " + others +
                           ", %p0; barrier.sync 1, %r1;",
                       96);
  };
  EXPECT_THAT(counts("96", "96"), IsEmpty());
  EXPECT_THAT(counts("128", "128"), IsOnly(device_fault, "128 threads at barrier 1", "hold 96"));
  EXPECT_THAT(
      findings_of("setp.lt.u32 %p0, %t, 32; selp.u32 %r1, 64, 96, %p0; setp.ge.u32 %p1, %t, "
                  "64; @%p1 bar.sync 2, 64; @!%p1 barrier.sync 1, %r1;",
                  96),
      IsOnly(device_fault, "the warps already there expect"));
}

TEST(Termination, ACopyMayNotReadMoreThanItWrites) {
  const auto copy = [](const std::string& bytes) {
    return findings_of("mov.u32 %r1, " + bytes +
                           "; cp.async.cg.shared.global [s], [%x], 16, %r1; cp.async.wait_all;",
                       1, ".shared .align 16 .b8 s[16];");
  };
  EXPECT_THAT(copy("16"), IsEmpty());
  EXPECT_THAT(copy("20"), IsOnly(device_fault, "cp.async of 16 bytes a source size of 20"));
}

TEST(Convergence, ThreadsMustReachTheSameBarrier) {
  const auto split_at = [](const std::string& barrier) {
    return findings_of(
        "setp.lt.u32 %p0, %t, 40; @%p0 bra low;" + barrier + "bra done;\nlow:" + barrier + "done:",
        64);
  };
  EXPECT_THAT(split_at("bar.sync 0;"), IsOnly(barrier_divergence, "different barriers"));
  EXPECT_THAT(split_at("barrier.sync 0;"), IsEmpty());
  EXPECT_THAT(findings_of("shr.u32 %r1, %t, 5; barrier.sync %r1;", 64), IsOnly(hang, "deadlocked"));
}

TEST(Convergence, AnEarlyExitIsLegalOnlyOutsideOpenCl) {
  EXPECT_THAT(findings_of("setp.ge.u32 %p0, %t, 40; @%p0 ret; bar.sync 0;", 96), IsEmpty());
  const Kernel kernel = opencl(R"(kernel void k(global int* y, int n) {
      if (get_local_id(0) >= n) return;
      barrier(CLK_GLOBAL_MEM_FENCE);
      *y = 1;
    })");
  auto y = empty<int>({1});
  run(kernel({.block = 96}, out(y), 96));
  EXPECT_THAT(try_run(kernel({.block = 96}, out(y), 64)).findings,
              IsOnly(barrier_divergence, "thread (64,0,0) has finished"));
}

TEST(Convergence, MasksMustNameTheLanesThatCome) {
  EXPECT_THAT(findings_of("bar.warp.sync 0xFFFF;"), IsOnly(warp_sync, "lane 16", "0x0000ffff"));
  EXPECT_THAT(findings_of("setp.lt.u32 %p0, %t, 8; @%p0 bar.warp.sync -1; bar.sync 0;"),
              IsOnly(warp_sync, "waits for lanes 8-31"));
  EXPECT_THAT(findings_of("setp.lt.u32 %p0, %t, 8; @%p0 bar.warp.sync 0xFF; bar.sync 0;"),
              IsEmpty());
}

TEST(Decoding, WhatIsMissingFailsByName) {
  const std::pair<std::string, std::string> cases[] = {
      {"tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%x, {%t}];", "instruction 'tex.1d.v4.u32.s32'"},
      {"wgmma.fence.sync.aligned;", "instruction 'wgmma.fence.sync.aligned'"},
      {"ld.global.sideways.u32 %r0, [%x];", "instruction 'ld.global.sideways.u32'"},
      {"cvt.rn.sideways.f32.u32 %r0, %t;", "instruction 'cvt.rn.sideways.f32.u32'"},
      {"mov.u32 %r0, %clusterid.x;", "special register %clusterid.x"},
      {"call absent;", "'absent'"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { findings_of(each.first, 1, ".extern .func absent();"); },
                ThrowsMessage<Unsupported>(HasSubstr(each.second)));
  }
}

TEST(Decoding, AKernelThatRequiresClustersIsRefused) {
  const Kernel kernel{"k", Source::text(Language::ptx, R"(.version 7.8
      .target sm_90
      .address_size 64
      .entry k() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; })")};
  EXPECT_THAT([&] { try_run(kernel({.grid = 2})); },
              ThrowsMessage<Unsupported>(HasSubstr("clusters")));
}

TEST(Decoding, MalformedPtxIsAnError) {
  const std::pair<std::string, std::string> cases[] = {
      {"add.u64 %rd0, %r1, 1;", "'%r1' does not have the instruction's type"},
      {"add.u32 %r0, %r1;", "has 2 operands, but takes 3"},
      {"mov.u32 %r16, 1;", "'%r16' is not a declared register"},
      {"st.global.u32 [%y], {%r1, %r2};", "expected one value, not a vector"},
      {"ld.global.u32 {%r1, %r2}, [%x];", "expected one value, not a vector"},
      {"bra nowhere;", "no label 'nowhere'"},
      {"ld.param.u64 %rd0, [second+8];", "outside 'second'"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { findings_of(each.first); }, ThrowsMessage<Error>(HasSubstr(each.second)));
  }
}

}  // namespace
}  // namespace kc::cpu_test
