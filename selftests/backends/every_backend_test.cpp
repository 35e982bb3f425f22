// Each form of argument and launch, with real kernels, on whichever backends this machine has.
#include <kernelcheck/kernelcheck.h>

#include "selftests/backends/support.h"

namespace kc {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::Field;
using testing::HasSubstr;

const Launch kOneThread{.grid = 1, .block = 1};
const Launch kFourThreads{.grid = 1, .block = 4};

struct Job {
  int size;
  const int* from;
  int* to;
};

class Forms : public KernelTest<std::string> {
 protected:
  static bool is_cuda() { return param() == "cu"; }
  static Kernel kernel(const std::string& entry) { return {entry, "kernels/forms." + param()}; }

  std::vector<int> mirror(int words) {
    auto y = empty<int>({8});
    const Launch launch{.grid = 2, .block = 4, .shared_bytes = words * sizeof(int)};
    run(is_cuda() ? kernel("mirror")(launch, out(y), words - 1)
                  : kernel("mirror")(launch, out(y), words - 1, local<char>(5), local<int>(words)));
    return elements(y);
  }

  std::vector<int> block_for(Dim3 global) {
    auto y = empty<int>({3});
    run(kernel("block_shape")(nd_range(global), out(y)));
    return elements(y);
  }
};
#ifdef WITH_CUDA
KC_INSTANTIATE(Forms, testing::Values("cl", "cu"));
#else
KC_INSTANTIATE(Forms, testing::Values("cl"));
#endif

TEST_P(Forms, InAndOut) {
  auto y = empty<int>({4});
  const Result result = run(kernel("add_one")(kFourThreads, in(counting(4)), out(y), 1, 1));
  EXPECT_THAT(elements(y), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(result.outputs, ElementsAre(Field(&Output::name, "y")));
  EXPECT_EQ(result.backend, backend());
}

TEST_P(Forms, WhatAnOutputHeldBeforeIsNoResult) {
  auto y = counting(4);
  const Findings findings = try_run(kernel("add_one")({.block = 3}, in(counting(4)), out(y), 1, 1));
  EXPECT_TRUE(!findings.empty() || y[3] == empty<int>({1})[0]);
}

TEST_P(Forms, ValuesOfEveryWidth) {
  struct Mixed {
    std::int8_t tag;
    double weight;
    std::array<std::int16_t, 3> counts;
  };
  auto y = empty<double>({8});
  run(kernel("values")(kOneThread, std::int8_t{-3}, std::uint16_t{65000}, -70000,
                       std::int64_t{1} << 40, 0.5F, 1e300, std::array{1, 2, 3, 4},
                       Mixed{-1, 0.25, {0, 0, 100}}, out(y)));
  EXPECT_THAT(elements(y), ElementsAre(-3, 65000, -70000, 0x1p40, 0.5, 1e300, 4, 99.25));
}

TEST_P(Forms, NoArguments) { EXPECT_TRUE(run(kernel("nothing")(kOneThread)).outputs.empty()); }

TEST_P(Forms, NullIsNullAndAnEmptyTensorIsNot) {
  auto y = empty<int>({1});
  run(kernel("is_null")(kOneThread, nullptr, out(y)));
  EXPECT_EQ(y[0], 1);
  run(kernel("is_null")(kOneThread, in(counting(0)), out(y)));
  EXPECT_EQ(y[0], 0);
}

TEST_P(Forms, InPlace) {
  auto x = counting(4);
  run(kernel("add_one")(kFourThreads, in(x), out(x), 1, 1));
  EXPECT_THAT(elements(x), ElementsAre(1, 2, 3, 4));
}

TEST_P(Forms, ViewsAtUnalignedOffsets) {
  auto y = zeros<int>({6});
  run(kernel("add_one")(kFourThreads, in(counting(9).slice(0, 3, 7)), out(y.slice(0, 1, 5)), 1, 1));
  EXPECT_THAT(elements(y), ElementsAre(0, 4, 5, 6, 7, 0));
}

TEST_P(Forms, InterleavedViewsOfOneTensor) {
  auto x = counting(8);
  run(kernel("add_one")(kFourThreads, in(x.slice(0, 1, 8, 2)), out(x.slice(0, 0, 8, 2)), 2, 2));
  EXPECT_THAT(elements(x), ElementsAre(2, 1, 4, 3, 6, 5, 8, 7));
}

TEST_P(Forms, InteriorPointerReachesBackwards) {
  auto y = empty<int>({4});
  run(kernel("add_one")(kFourThreads, in(counting(9)) + 5, out(y), -1, 1));
  EXPECT_THAT(elements(y), ElementsAre(6, 5, 4, 3));
}

TEST_P(Forms, InOutKeepsWhatTheKernelLeaves) {
  auto y = counting(4);
  run(kernel("add_one")(kOneThread, in(counting(9)) + 8, inout(y) + 2, 1, 1));
  EXPECT_THAT(elements(y), ElementsAre(0, 1, 9, 3));
}

TEST_P(Forms, ScratchIsNotCopiedBack) {
  const auto y = zeros<int>({4});
  EXPECT_TRUE(
      run(kernel("add_one")(kFourThreads, in(counting(4)), scratch(y), 1, 1)).outputs.empty());
  EXPECT_THAT(elements(y), ElementsAre(0, 0, 0, 0));
}

TEST_P(Forms, ConstantPointer) {
  auto y = empty<int>({4});
  run(kernel("look_up")(kFourThreads, in(counting(4)), out(y)));
  EXPECT_THAT(elements(y), ElementsAre(3, 2, 1, 0));
  run(kernel("look_up")(kFourThreads, in(counting(5).slice(0, 1, 5)), out(y)));
  EXPECT_THAT(elements(y), ElementsAre(4, 3, 2, 1));
}

TEST_P(Forms, PointersInAStruct) {
  auto y = empty<int>({2});
  run(kernel("run_job")(kOneThread, value(Job{.size = 2})
                                        .set_pointer(&Job::from, in(counting(5)) + 3)
                                        .set_pointer(&Job::to, out(y))));
  EXPECT_THAT(elements(y), ElementsAre(4, 5));
}

TEST_P(Forms, PointersInAWrittenTensorComeBackAsTheyWere) {
  Tensor<Job> jobs({1}, {Job{.size = 2}});
  auto y = empty<int>({2});
  run(kernel("run_jobs")(
      kOneThread,
      inout(jobs).set_pointer(0, &Job::from, in(counting(2))).set_pointer(0, &Job::to, out(y))));
  EXPECT_THAT(elements(y), ElementsAre(1, 2));
  EXPECT_EQ(jobs[0].size, 0);
  EXPECT_EQ(jobs[0].to, nullptr);
}

TEST_P(Forms, ArrayOfPointers) {
  const auto x = counting(9);
  auto y = empty<int>({3});
  run(kernel("gather")({.grid = 1, .block = 3}, pointers({in(x) + 7, in(counting(3)) + 2, in(x)}),
                       out(y)));
  EXPECT_THAT(elements(y), ElementsAre(7, 2, 0));
}

TEST_P(Forms, DynamicSharedMemory) {
  EXPECT_THAT(mirror(4), ElementsAre(333, 222, 111, 0, 333, 222, 111, 0));
}

TEST_P(Forms, NearlyAllSharedMemory) {
  // No more than cpu has, which must be able to run what opencl skips.
  const std::size_t bytes = std::min(device().info().limits.shared_bytes,
                                     find_device({"cpu"}).info().limits.shared_bytes);
  const auto words = static_cast<int>(bytes / sizeof(int));
  EXPECT_THAT(mirror(words - 512), ElementsAre(333, 222, 111, 0, 333, 222, 111, 0));
}

TEST_P(Forms, OneToThreeDimensions) {
  for (const Launch& launch : {Launch{.grid = 3, .block = 5}, Launch{.grid = {2, 3}, .block = 4},
                               nd_range({4, 6, 6}, Dim3{2, 3, 2})}) {
    const Dim3& grid = launch.grid;
    const Dim3& block = launch.block;
    std::vector<std::int64_t> expected;
    for (std::int64_t z = 0; z < grid.z * block.z; ++z) {
      for (std::int64_t y = 0; y < grid.y * block.y; ++y) {
        for (std::int64_t x = 0; x < grid.x * block.x; ++x) {
          expected.push_back(z / block.z * 100000 + y / block.y * 10000 + x / block.x * 1000 +
                             z % block.z * 100 + y % block.y * 10 + x % block.x);
        }
      }
    }
    auto places = empty<int>({expected.size()});
    run(kernel("positions")(launch, out(places)));
    EXPECT_THAT(elements(places), ElementsAreArray(expected));
  }
}

TEST_P(Forms, EveryBackendChoosesTheSameBlock) {
  EXPECT_THAT(block_for(1000), ElementsAre(250, 1, 1));
  EXPECT_THAT(block_for({32, 64, 3}), ElementsAre(32, 8, 1));
}

TEST_P(Forms, TimeoutLeavesAQuickKernelAlone) {
  auto y = empty<int>({4});
  const Call call = kernel("add_one")(kFourThreads, in(counting(4)), out(y), 1, 1);
  run(call);
  const Result result = execute(device(), call, {.timeout = 600});
  EXPECT_TRUE(result.success()) << result;
  EXPECT_THAT(elements(Tensor<int>(result.output("y"))), ElementsAre(1, 2, 3, 4));
}

class OpenClC : public KernelTest<> {};
KC_INSTANTIATE(OpenClC);

TEST_P(OpenClC, RequiredBlockIsChosenAndEnforced) {
  const Kernel fixed_block{"fixed_block", "kernels/forms.cl"};
  auto y = empty<int>({1});
  run(fixed_block(nd_range({24, 8}), out(y)));
  EXPECT_EQ(y[0], 34);
  EXPECT_THAT(message_of<Error>([&] { execute(device(), fixed_block(kFourThreads, out(y))); }),
              HasSubstr("the kernel requires 8x2"));
}

TEST_P(OpenClC, WorkDimensionIsTheRankOfTheLaunch) {
  const Kernel work_dim{"work_dim", "kernels/forms.cl"};
  auto y = empty<int>({1});
  for (const Dim3& global : {Dim3{1, 1, 1}, Dim3{1}, Dim3{1, 1}}) {
    run(work_dim(nd_range(global), out(y)));
    EXPECT_EQ(y[0], global.rank);
  }
}

TEST_P(OpenClC, GlobalOffsetMovesTheIds) {
  const Kernel ids{"ids", Source::text(Language::opencl_c, R"(
    kernel void ids(global long* y) {
      y += 6 * get_group_id(0);
      for (int d = 0; d < 3; ++d) {
        y[d] = get_global_id(d);
        y[3 + d] = get_global_offset(d);
      }
    })")};
  auto y = empty<std::int64_t>({2, 6});
  run(ids(nd_range({2, 1, 1}, {1, 1, 1}).with_offset(5, 0, 70000), out(y)));
  EXPECT_THAT(elements(y), ElementsAre(5, 0, 70000, 5, 0, 70000, 6, 0, 70000, 5, 0, 70000));
  const auto refusal = [&](const Launch& launch) {
    return message_of<Error>([&] { execute(device(), ids(launch, out(y))); });
  };
  EXPECT_THAT(refusal({.global_offset = {-1}}), HasSubstr("along x is -1, but must be from 0"));
  EXPECT_THAT(refusal({.global_offset = {INT64_MAX}}), HasSubstr("but must be from 0"));
  EXPECT_THAT(refusal({.global_offset = {0, 1}}), HasSubstr("the launch has no y"));
}

#ifdef WITH_CUDA
class CudaC : public KernelTest<> {};
KC_INSTANTIATE(CudaC);

TEST_P(CudaC, HasNoGlobalOffset) {
  const Kernel nothing{"nothing", "kernels/forms.cu"};
  run(nothing(kOneThread.with_offset(0)));
  const Call call = nothing(kOneThread.with_offset(1));
  EXPECT_THAT(message_of<Error>([&] { execute(device(), call); }),
              HasSubstr("a global offset, which CUDA C++ lacks"));
}

TEST_P(CudaC, TakesEightBitFloats) {
  const Kernel negate = Kernel{"negate", Source::text(Language::cuda, R"(
    #include <cuda_fp8.h>
    __global__ void negate(const T* x, __nv_fp8x2_e5m2* y, __nv_fp8_e5m2 high) {
      y->__x = (x->__x ^ 0x80) | high.__x << 8;
    })")};
  const auto x = full({1}, fp8_e5m2(3));
  auto y = empty<fp8_e5m2>({2});
  run(negate.define("T", e5m2)(kOneThread, in(x), out(y), fp8_e5m2(0.5)));
  EXPECT_THAT(y, AllClose(std::vector{-3.0, 0.5}, {.atol = 0}));
  const Call mixed = negate.define("T", e4m3)(kOneThread, in(x), out(y), fp8_e5m2(0));
  EXPECT_THAT(message_of<Error>([&] { execute(device(), mixed); }),
              HasSubstr("pass a tensor of kc::fp8_e4m3"));
}

TEST_P(CudaC, EveryLaunchStartsWithFreshGlobals) {
  const Kernel count_launches{"count_launches", "kernels/forms.cu"};
  auto y = empty<int>({1});
  for (int launch = 0; launch < 2; ++launch) {
    run(count_launches(kOneThread, out(y)));
    EXPECT_EQ(y[0], 8);
  }
}

// A GPU is lost to the process that it faults in, so these fault in a new one.
class Faults : public KernelTest<> {
 protected:
  void expect_finding(const Call& call, FindingKind kind) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto finds_it = [&] {
      const Result result = execute(device(), call);
      std::cerr << result;
      return result.findings.size() == 1 && result.findings[0].kind == kind;
    };
    EXPECT_EXIT(std::exit(finds_it() ? 0 : 1), testing::ExitedWithCode(0), call.kernel);
  }
};
KC_INSTANTIATE(Faults);

TEST_P(Faults, FailedAssertion) {
  const Kernel require_positive{"require_positive", "kernels/forms.cu"};
  run(require_positive(kOneThread, 1));
  expect_finding(require_positive(kOneThread, 0), FindingKind::assertion);
}

TEST_P(Faults, NullPointer) {
  const Kernel add_one{"add_one", "kernels/forms.cu"};
  auto y = zeros<int>({1});
  run(add_one(kOneThread, in(y), inout(y), 1, 1));
  expect_finding(add_one(kOneThread, nullptr, inout(y), 1, 1),
                 backend() == "cpu" ? FindingKind::out_of_bounds : FindingKind::device_fault);
}
#endif

}  // namespace
}  // namespace kc
