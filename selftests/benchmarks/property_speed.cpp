// Times the cases of a property beside the same property written with RapidCheck, plain OpenCL on
// PoCL and gMock. docs/performance.md has the method.

#include <kernelcheck/kernelcheck.h>
#include <kernelcheck/property.h>

#include "framework/compile/files.h"
#include "selftests/benchmarks/plain_opencl.h"
#include "selftests/benchmarks/simd_option.h"
#include "selftests/benchmarks/table.h"

namespace kc::benchmarks {
namespace {

constexpr const char* kSource = EXAMPLES "/quickstart/scale.cl";
constexpr int kBlock = 256;
constexpr int kCases = 100;

Timer timer;

class Speed : public KernelTest<> {
 protected:
  bool property_holds(int n) {
    for_all({.cases = kCases}, [&] {
      const auto x = draw("x", gen::tensor<float>({n}));
      auto y = empty<float>({n});
      run(scale_(cover(n, {.block = kBlock}), 1.0f, in(x), out(y), n));
      EXPECT_THAT(y, AllClose(x));
    });
    return !HasFailure();
  }

  bool holds_by_hand(int n) {
    const auto body = [&] {
      const auto x = *rc::gen::container<std::vector<float>>(n, rc::gen::arbitrary<float>());
      std::vector<float> y(n);
      const std::size_t bytes = n * sizeof(float);
      const cl::Buffer input = plain_.buffer_of(x.data(), bytes);
      const cl::Buffer output(plain_.context, CL_MEM_WRITE_ONLY, bytes);
      const cl::NDRange global(std::size_t{kBlock} * ((n + kBlock - 1) / kBlock));
      cl::KernelFunctor<float, cl::Buffer, cl::Buffer, int>(plain_.kernel)(
          {plain_.queue, global, cl::NDRange(kBlock)}, 1.0f, input, output, n);
      plain_.queue.enqueueReadBuffer(output, CL_TRUE, 0, bytes, y.data());
      RC_ASSERT(testing::Value(y, testing::Pointwise(testing::FloatEq(), x)));
    };
    // This is `rc::check`, less its printing.
    rc::detail::TestParams parameters;
    parameters.maxSuccess = kCases;
    return rc::detail::checkTestable(body, rc::detail::TestMetadata{}, parameters)
        .is<rc::detail::SuccessResult>();
  }

 private:
  const Kernel scale_{"scale", kSource};
  PlainOpenCl plain_{read_file(kSource).value_or(""), "scale"};
};
INSTANTIATE_TEST_SUITE_P(, Speed, testing::Values(Instance<>{"cpu"}));

TEST_P(Speed, OfCases) {
  print_heading("A case on `cpu`", "By hand on PoCL");
  for (const int n : {1000, 100'000}) {
    // Both compile in their first case.
    ASSERT_TRUE(property_holds(n) && holds_by_hand(n));
    const double ms = timer.ms([&] { return property_holds(n); });
    print_row(fmt::format("{} x f32", n), ms / kCases,
              timer.ms([&] { return holds_by_hand(n); }) / kCases, {.times_faster = 10});
    if (timer.is_smoke) break;
  }
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [&](const Timer& chosen) {
    apply_simd_option(argc, argv);
    timer = chosen;
    GTEST_FLAG_SET(brief, true);
    if (kc::run_all_tests(1, argv) != 0) kc::fail("a property failed");
  });
}
