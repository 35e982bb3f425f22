// Times the C++ compiler on a file with one kernel test, beside the same test with gMock only.
// docs/performance.md has the method.

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/table.h"
#include "selftests/benchmarks/timer.h"

namespace kc::benchmarks {
namespace {

constexpr const char* kIncludeFlags = "@" INCLUDE_FLAGS_FILE;

constexpr std::string_view kWithKernelcheck = R"(
#include <kernelcheck/kernelcheck.h>
const kc::Kernel scale{"scale", {"scale.cu", "scale.cl"}};
class Scale : public kc::KernelTest<> {};
KC_INSTANTIATE(Scale);
TEST_P(Scale, Works) {
  const auto x = rng().uniform<float>({1000}, -1, 1);
  auto y = kc::empty<float>({1000});
  run(scale(kc::cover(1000, {.block = 256}), 1.0f, kc::in(x), kc::out(y), 1000));
  EXPECT_THAT(y, kc::AllClose(x));
})";

// The functions that it declares would be compiled elsewhere, as kernelcheck's are.
constexpr std::string_view kGmockStart = R"(
#include <gmock/gmock.h>
std::vector<float> uniform(int size, float lo, float hi);
std::vector<float> scale(const std::string& backend, float a, const std::vector<float>& x);
)";
constexpr std::string_view kOnEachBackend = R"(
class Scale : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Scale, testing::Values("cpu", "opencl", "cuda", "vulkan"),
                         [](const auto& info) { return info.param; });
TEST_P(Scale, Works) {
  const auto x = uniform(1000, -1, 1);
  EXPECT_THAT(scale(GetParam(), 1, x), testing::Pointwise(testing::FloatNear(1e-4f), x));
})";
constexpr std::string_view kOnOneBackend = R"(
TEST(Scale, Works) {
  const auto x = uniform(1000, -1, 1);
  EXPECT_THAT(scale("cpu", 1, x), testing::Pointwise(testing::FloatNear(1e-4f), x));
})";

double compile_ms(const Timer& timer, std::string_view source, const std::string& optimization) {
  const ScratchFolder folder;
  write_file(folder.path() / "test.cpp", source);
  return timer.ms([&] {
    const ProcessResult result = run_process(
        {COMPILER, "-std=c++20", optimization, kIncludeFlags, "-c", "test.cpp"}, folder.path());
    if (!result.succeeded) fail("{}", result.output);
    return true;
  });
}

void time_builds(const Timer& timer) {
  print_heading("Compiling with kernelcheck", "With gMock only");
  for (const std::string optimization : {"-O0", "-O2"}) {
    const double ms = compile_ms(timer, kWithKernelcheck, optimization);
    for (const auto& [peer, test] :
         {std::pair{"a TEST_P", kOnEachBackend}, {"a plain TEST", kOnOneBackend}}) {
      print_row(fmt::format("one test at {}, beside {}", optimization, peer), ms,
                compile_ms(timer, std::string(kGmockStart).append(test), optimization),
                {.at_most_times = 1.5});
    }
    if (timer.is_smoke) break;
  }
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  return kc::benchmarks::run_benchmark(argc, argv, kc::benchmarks::time_builds);
}
