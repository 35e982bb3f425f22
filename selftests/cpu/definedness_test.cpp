#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;
using testing::ElementsAre;
using testing::IsEmpty;

// `%r1` is undefined, and `%r2` only in its upper half. `%r0` is the output.
std::vector<Finding> with_undefined(const std::string& body, int threads = 1) {
  return findings_of(R"(.local .align 8 .b8 junk[8];
      ld.local.u32 %r1, [junk]; st.local.u16 [junk], 0x8001; ld.local.u32 %r2, [junk];
      setp.eq.u32 %p1, %r1, 0;)" +
                         body,
                     threads);
}

TEST(Definedness, AValueIsDefinedWhereItsDefinedInputsDecideIt) {
  const std::pair<std::string, std::string> twins[] = {
      {"and.b32 %r0, %r1, 0;", "and.b32 %r0, %r1, 1;"},
      {"or.b32 %r0, %r2, 0xFFFF0000;", "or.b32 %r0, %r2, 0x7FFF0000;"},
      {"shl.b32 %r0, %r2, 16;", "shl.b32 %r0, %r2, 15;"},
      {"bfe.s32 %r0, %r2, 8, 8;", "bfe.s32 %r0, %r2, 9, 8;"},
      {"prmt.b32 %r0, %r2, %t, 0x4410;", "prmt.b32 %r0, %r2, %t, 0x4420;"},
      {"prmt.b32 %r0, %t, %t, %t;", "prmt.b32 %r0, %t, %t, %r1;"},
      {"mov.b64 %rd0, {%t, %r1}; cvt.u32.u64 %r0, %rd0;",
       "mov.b64 %rd0, {%r1, %t}; cvt.u32.u64 %r0, %rd0;"},
      {"add.u32 %r3, %r2, 7; cvt.u32.u16 %r0, %r3;",
       "shr.u32 %r3, %r2, 1; add.u32 %r3, %r3, 7; shr.u32 %r0, %r3, 31;"},
      {"mul.lo.u32 %r0, %r1, %t;", "mul.f32 %r0, %r1, 0f00000000;"},
      {"setp.eq.u32 %p0, %t, 0; selp.b32 %r0, 5, %r1, %p0;",
       "setp.ne.u32 %p0, %t, 0; selp.b32 %r0, 5, %r1, %p0;"},
      {"selp.b32 %r0, 5, 5, %p1;", "selp.b32 %r0, 5, 6, %p1;"},
      {"setp.eq.u32 %p0, %r2, 0; selp.b32 %r0, 1, 0, %p0;",
       "setp.eq.u32 %p0, %r2, 0x8001; selp.b32 %r0, 1, 0, %p0;"},
      {"setp.eq.or.u32 %p0, %t, 0, %p1; selp.b32 %r0, 1, 0, %p0;",
       "setp.eq.and.u32 %p0, %t, 0, %p1; selp.b32 %r0, 1, 0, %p0;"},
      {"add.f16x2 %r3, %r2, %t; and.b32 %r0, %r3, 0xFFFF;",
       "add.f16x2 %r3, %r2, %t; shr.u32 %r0, %r3, 16;"},
      {"ld.local.s8 %r0, [junk+1];", "ld.local.s8 %r3, [junk+2]; shr.u32 %r0, %r3, 31;"},
      {"st.global.u32 [%x], %r2; st.global.u16 [%x+2], 0;",
       "st.global.u32 [%x], %r2; st.global.u8 [%x+2], 0;"},
      {"st.u32 [%x], %r1; atom.exch.b32 _, [%x], 0;", "st.u32 [%x], %r1; red.add.u32 [%x], 1;"},
  };
  for (const auto& [defined, undefined] : twins) {
    EXPECT_THAT(with_undefined(defined), IsEmpty()) << defined;
    EXPECT_THAT(with_undefined(undefined), IsOnly(uninitialized_read, "the output")) << undefined;
  }
}

TEST(Definedness, ReportsOnlyBranchesAddressesAndOutputs) {
  EXPECT_THAT(with_undefined(".shared .b32 s; div.u32 %r3, 7, %r1; st.shared.u32 [s], %r3;"),
              IsEmpty());
  EXPECT_THAT(with_undefined("@%p1 st.global.u32 [%x], 1;"),
              IsOnly(uninitialized_read, "branches on", "local array[0]"));
  EXPECT_THAT(with_undefined("mad.wide.u32 %x, %r1, 4, %x; ld.u32 %r0, [%x];"),
              IsOnly(uninitialized_read, "forms an address"));
  EXPECT_THAT(with_undefined("bar.red.popc.u32 %r0, 0, %p1;"), IsOnly(uninitialized_read));
}

TEST(Definedness, FollowsValuesAcrossLanes) {
  const std::string lane_3 = "setp.eq.u32 %p0, %t, 3; selp.b32 %r3, %r1, %t, %p0;";
  EXPECT_THAT(with_undefined(lane_3 + "shfl.sync.idx.b32 %r0, %r3, 2, 31, -1;", 8), IsEmpty());
  EXPECT_THAT(with_undefined(lane_3 + "shfl.sync.bfly.b32 %r0, %r3, 4, 31, -1;", 8),
              IsOnly(uninitialized_read, "y[7]"));
  EXPECT_THAT(with_undefined(lane_3 + "redux.sync.add.u32 %r0, %r3, -1;", 8),
              IsOnly(uninitialized_read, "y[0]"));
  const std::string vote = lane_3 + "setp.lt.u32 %p2, %r3, 9; vote.sync.";
  EXPECT_THAT(with_undefined(vote + "any.pred %p3, %p2, -1; selp.b32 %r0, 1, 0, %p3;", 8),
              IsEmpty());
  EXPECT_THAT(with_undefined(vote + "all.pred %p3, %p2, -1; selp.b32 %r0, 1, 0, %p3;", 8),
              IsOnly(uninitialized_read));
}

TEST(Definedness, ARegisterThatSomePathLeavesUnset) {
  const std::string set_in_low_lanes = "setp.lt.u32 %p0, %t, 5; @%p0 mov.u32 %r1, 1;";
  EXPECT_THAT(findings_of(set_in_low_lanes + "@%p0 mov.u32 %r0, %r1;"), IsEmpty());
  const auto findings = findings_of(set_in_low_lanes + "mov.u32 %r0, %r1;");
  ASSERT_THAT(findings, IsOnly(uninitialized_read, "y[5]", "has not set"));
  EXPECT_EQ(findings[0].count, 27);
}

TEST(Definedness, ADivisionByZeroCountsOnlyIfItsResultIsUsed) {
  const std::string divide = "div.u32 %r1, 9, %t; setp.eq.u32 %p0, %t, 0;";
  EXPECT_THAT(findings_of(divide + "selp.b32 %r0, 0, %r1, %p0;"), IsEmpty());
  EXPECT_THAT(findings_of(divide + "mov.b32 %r0, %r1;"),
              IsOnly(division_by_zero, "thread (0,0,0)", "y[0]"));
  EXPECT_THAT(findings_of("cvt.u64.u32 %rd0, %t; rem.s64 %rd0, 9, %rd0; cvt.u32.u64 %r0, %rd0;"),
              IsOnly(division_by_zero));
}

TEST(Definedness, AShuffleFromAnAbsentLaneCountsOnlyIfItsResultIsUsed) {
  const std::string shuffle = "shfl.sync.down.b32 %r1, %t, 4, 31, -1; setp.lt.u32 %p0, %t, 16;";
  EXPECT_THAT(findings_of(shuffle + "selp.b32 %r0, %r1, 0, %p0;", 20), IsEmpty());
  EXPECT_THAT(findings_of(shuffle + "mov.b32 %r0, %r1;", 20),
              IsOnly(warp_sync, "thread (16,0,0)", "does not take part"));
}

TEST(Definedness, EachBlockStartsWithUndefinedSharedMemory) {
  const int line = __LINE__ + 5;
  const Kernel kernel = opencl(R"(kernel void k(global float* y, local float* tile, int writers) {
      int t = get_local_id(0);
      if (get_group_id(0) < writers || t != 5) tile[t] = t;
      barrier(CLK_LOCAL_MEM_FENCE);
      float v = tile[7 - t];
      y[get_global_id(0)] = 2 * v;
    })");
  auto y = empty<float>({16});
  run(kernel({.grid = 2, .block = 8}, out(y), local<float>(8), 2));
  const auto findings =
      try_run(kernel({.grid = 2, .block = 8}, out(y), local<float>(8), 1)).findings;
  ASSERT_THAT(findings, IsOnly(uninitialized_read, "y[10]", "local tile[5]"));
  EXPECT_THAT(findings[0].locations,
              ElementsAre(Location{__FILE__, line + 1}, Location{__FILE__, line}));
}

TEST(Definedness, TheOptimiserDoesNotFoldAnOpenClBugAway) {
  const int line = __LINE__ + 4;
  const Kernel kernel = opencl(R"(kernel void k(global float* y, int set, int unset) {
      local float never[8];
      int t = get_local_id(0);
      float v;
      if (t < set) v = 1;
      y[t] = t < unset ? never[t] : v;
    })");
  auto y = empty<float>({8});
  run(kernel({.block = 8}, out(y), 8, 0));
  EXPECT_THAT(try_run(kernel({.block = 8}, out(y), 7, 0)).findings,
              IsOnly(uninitialized_read, "y[7]",
                     "variable at definedness_test.cpp:" + std::to_string(line)));
  EXPECT_THAT(try_run(kernel({.block = 8}, out(y), 8, 1)).findings,
              IsOnly(uninitialized_read, "never[0]"));
}

const Kernel kCopy = opencl(R"(kernel void k(global int* x, global int* y, int from, int to) {
    int i = get_global_id(0);
    y[to + i] = x[from + i];
  })");

TEST(Directions, WhatStartsUndefined) {
  auto x = empty<int>({8});
  auto y = empty<int>({4});
  for (int i = 0; i < 4; ++i) x[i] = i;
  const auto findings = [&](const Pointer& source, int from) {
    return try_run(kCopy({.block = 4}, source, out(y), from, 0)).findings;
  };
  EXPECT_THAT(findings(scratch(x), 0), IsEmpty());
  EXPECT_THAT(findings(scratch(x), 1), IsOnly(uninitialized_read, "x[4]", "kc::scratch"));
  EXPECT_THAT(findings(in(x.slice(0, 1, 5)), 0), IsEmpty());
  EXPECT_THAT(findings(in(x.slice(0, 1, 5)), -1),
              IsOnly(uninitialized_read, "x[-1]", "outside the view"));
}

TEST(Directions, AnOutputMustBeWrittenCompletely) {
  const auto x = zeros<int>({100});
  auto y = empty<int>({10, 10});
  run(kCopy({.block = 100}, in(x), out(y), 0, 0));
  run(kCopy({.block = 97}, in(x), inout(y), 0, 0));
  const auto findings = try_run(kCopy({.block = 97}, in(x), out(y), 0, 0)).findings;
  ASSERT_THAT(findings, IsOnly(unwritten_output,
                               "3 of the 100 elements of y were not written: y[9, 7] to y[9, 9]"));

  EXPECT_THAT(try_run(kCopy({.block = 97}, in(y), out(y), 0, 0)).findings,
              IsOnly(unwritten_output));
}

TEST(Directions, StoresStayInsideAViewAndOutOfInputs) {
  auto x = zeros<int>({12});
  auto y = zeros<int>({12});
  run(kCopy({.block = 4}, in(x), out(y.slice(0, 4, 8)), 0, 0));
  EXPECT_THAT(try_run(kCopy({.block = 5}, in(x), out(y.slice(0, 4, 8)), 0, 0)).findings,
              IsOnly(out_of_bounds, "y[4]", "outside the view"));
  EXPECT_THAT(
      try_run(kCopy({.block = 4}, in(x.slice(0, 0, 4), "from"), out(x.slice(0, 4, 7), "to"), 0, 0))
          .findings,
      IsOnly(out_of_bounds, "writes to[3]", "outside the view"));
  EXPECT_THAT(
      try_run(kCopy({.block = 2}, in(x.slice(0, 6, 8)), inout(x.slice(0, 0, 6)), 0, 6)).findings,
      testing::Contains(Is(input_modified, "x[0]")));

  x[0] = 7;
  EXPECT_THAT(try_run(kCopy({.block = 4}, in(x), in(y), 0, 0)).findings,
              IsOnly(input_modified, "y[0]", "kc::in"));
  EXPECT_EQ(y[0], 0);
}

TEST(Directions, AStructsPaddingNeedNotBeWrittenButItsFieldsMust) {
  struct Pair {
    char tag;
    int value;
  };
  const Kernel kernel = opencl(R"(typedef struct { char tag; int value; } Pair;
    kernel void k(global Pair* y, int tags) {
      int i = get_global_id(0);
      y[i].value = i;
      if (i < tags) y[i].tag = 1;
    })");
  auto y = empty<Pair>({4});
  run(kernel({.block = 4}, out(y), 4));
  EXPECT_THAT(try_run(kernel({.block = 4}, out(y), 3)).findings,
              IsOnly(unwritten_output, "not completely written: y[3]"));
}

}  // namespace
}  // namespace kc::cpu_test
