#include <cmath>

#include "selftests/runs/support.h"

namespace kc::runs_test {
namespace {

using testing::ElementsAre;
using testing::Not;

const Options kBoth{.backends = {{"cpu"}, {"opencl"}}};
const Options kOnlyCpu{.backends = {{"cpu"}}};
const Source kSource = "kernels/order.cl";

std::vector<std::string> labels(const Runs& runs) {
  std::vector<std::string> all;
  all.reserve(runs.all.size());
  for (const auto& run : runs.all) all.push_back(run.label);
  return all;
}

Runs ramp(const Kernel& kernel, const Options& options = kBoth) {
  auto y = empty<float>({64});
  return execute_everywhere(kernel({.block = 64}, out(y)), options);
}

TEST(Everywhere, ComparesEachBackendAndBuild) {
  const Runs runs = ramp(opencl("ramp"));
  EXPECT_THAT(runs, Agree());
  EXPECT_THAT(runs, AreIdentical());
  EXPECT_THAT(labels(runs),
              ElementsAre("cpu order.cl", "cpu order.cl unoptimised", "opencl order.cl"));
  EXPECT_NE(runs.all[0].seed, runs.all[1].seed);
  EXPECT_THAT(runs.not_run, ElementsAre("cuda: KC_BACKENDS leaves out cuda",
                                        "vulkan: KC_BACKENDS leaves out vulkan"));
  EXPECT_EQ(testing::PrintToString(runs), "3 results of ramp");
}

TEST(Everywhere, NamesTheOddBackendWithDifferencesAndTimes) {
  const std::string report = failure(ramp(opencl("ramp").define("WRONG_ON_DRIVERS")), Agree());
  EXPECT_THAT(report, Says("the odd one out is opencl order.cl\n", "kernel ms",
                           "y from opencl order.cl, against cpu order.cl:\n  64 of 64 elements",
                           "pattern: "));
  EXPECT_THAT(report, testing::ContainsRegex(
                          "unoptimised +[0-9.]+  0\n  3 opencl order.cl +[0-9.]+  64\\* +64\\*\n"));
}

TEST(Everywhere, NamesTheOddSourceOnlyIfTheOthersOutvoteIt) {
  const Source wrong = kSource.with_options({.defines = {{"LAST", "1"}}});
  EXPECT_THAT(failure(ramp({"ramp", {wrong, kSource, kSource}}), Agree()),
              Says("the odd one out is order.cl (source 1)\n", "[63] is"));
  const Runs two = ramp({"ramp", {kSource, wrong}});
  EXPECT_THAT(failure(two, Agree()), Says("the outputs differ\n"));
  EXPECT_THAT(two, Agree({.rtol = 0.02}));
  EXPECT_THAT(failure(ramp({"ramp", {wrong, kSource, kSource, kSource, kSource}}), Agree()),
              Says("and 6 more"));
}

TEST(Everywhere, IsSymmetric) {
  const Source larger = kSource.with_options({.defines = {{"LAST", "16"}}});
  for (const Kernel& kernel : {Kernel{"ramp", {kSource, larger}}, {"ramp", {larger, kSource}}}) {
    // 16 is a quarter of 64, and a fifth of 80.
    EXPECT_THAT(failure(ramp(kernel, kOnlyCpu), Agree({.rtol = 0.22})), Says("is 80, expected 64"));
  }
}

TEST(Everywhere, TheOtherBuildReallyDiffers) {
  auto y = empty<int>({1});
  const auto on_cpu = [&](const Kernel& kernel) {
    return execute_everywhere(kernel({.block = 1}, out(y)), kOnlyCpu);
  };
  EXPECT_THAT(failure(on_cpu(opencl("optimised")), Agree()), Says("is 2, expected 1"));
  EXPECT_THAT(failure(on_cpu(opencl("optimised").with_options({.optimization = 0})), Agree()),
              Says("cpu order.cl optimised", "is 1, expected 2"));
  EXPECT_THAT(labels(on_cpu(opencl("optimised").with_options({.flags = {"-O2"}}))),
              ElementsAre("cpu order.cl", "cpu order.cl rescheduled"));
  const Runs ptx = on_cpu({"seven", "kernels/seven.ptx"});
  EXPECT_THAT(ptx, Agree());
  EXPECT_THAT(labels(ptx), ElementsAre("cpu seven.ptx", "cpu seven.ptx rescheduled"));
}

TEST(Everywhere, BlamesTheScheduleWhereItCan) {
  auto y = zeros<int>({1});
  EXPECT_THAT(
      failure(execute_everywhere(opencl("last_wins")({.block = 8}, inout(y)), kOnlyCpu), Agree()),
      Says("possible cause: atomic-exchange: " + place_of("order.cl", "exchange")));
}

TEST(Everywhere, KeepsWhatWouldCrashOrHangFromDrivers) {
  auto y = zeros<int>({1});
  const Options options{.backends = {{"opencl"}, {"cpu"}}, .run = {.instruction_budget = 10'000}};
  for (const auto& [entry, kind] : {std::pair("far_store", "out-of-bounds"), {"spin", "hang"}}) {
    const Runs runs = execute_everywhere(opencl(entry)({.block = 1}, inout(y)), options);
    EXPECT_THAT(labels(runs), ElementsAre("cpu order.cl"));
    EXPECT_THAT(failure(runs, Agree()),
                Says(std::string("in cpu order.cl, ") + kind,
                     std::string("not run: opencl order.cl: cpu found ") + kind));
  }
}

TEST(Everywhere, FailsOnFewerThanTwoResults) {
  const Options only_opencl{.backends = {{"opencl"}}};
  EXPECT_THAT(failure(ramp(opencl("ramp"), only_opencl), Agree()),
              Says("takes two results, and there is only one", "KC_BACKENDS leaves out cpu"));
  EXPECT_THAT(failure(ramp({"seven", "kernels/seven.ptx"}, only_opencl), Agree()),
              Says("there is none", "opencl cannot run seven"));
}

TEST(Everywhere, ASourceThatDoesNotCompileIsAnError) {
  const Source broken = kSource.with_options({.defines = {{"LAST", "@"}}});
  EXPECT_THAT([&] { ramp({"ramp", {kSource, broken}}); },
              testing::ThrowsMessage<Error>(Says("does not compile")));
}

TEST(Everywhere, NansAgreeOnlyOnRequest) {
  auto x = zeros<float>({4});
  x[1] = NAN;
  auto y = empty<float>({4});
  const Runs runs = execute_everywhere(opencl("copy")({.block = 4}, in(x), out(y)), kBoth);
  EXPECT_THAT(failure(runs, Agree()), Says("[1] is nan", "equal_nan"));
  EXPECT_THAT(runs, Agree({.equal_nan = true}));
}

TEST(Everywhere, ComparesStructsWithoutTheirPadding) {
  struct Padded {
    char tag;
    int value;
  };
  auto y = zeros<Padded>({4});
  Call call = opencl("padded")({.block = 4}, out(y));
  EXPECT_THAT(execute_everywhere(call, kBoth), Agree());
  call.alternatives[0].regions[0].type = {
      structure, call.alternatives[0].regions[0].type.size};  // As from a case file.
  EXPECT_THAT(execute_everywhere(call, kBoth), Agree());
  const Kernel two{"padded", {kSource, kSource.with_options({.defines = {{"LAST", "1"}}})}};
  EXPECT_THAT(execute_everywhere(two({.block = 4}, out(y)), kBoth), Not(Agree()));
}

#if KC_TEST_CUDA
TEST(Everywhere, CudaWithoutAGpuHasTwoBuilds) {
  auto y = empty<float>({1});
  // The square is rounded unless it is fused with the addition.
  const float a = 1 + 0x1p-12F;
  const Runs runs = execute_everywhere(cuda("square_plus")({.block = 1}, a, -1.0F, out(y)), kBoth);
  EXPECT_THAT(labels(runs), ElementsAre("cpu order.cu", "cpu order.cu unoptimised"));
  EXPECT_THAT(runs, Not(AreIdentical()));
  EXPECT_THAT(runs, Agree({.magnitude = std::vector{2.0}}));
}

TEST(Everywhere, SaysSoWhenOnlyTheOptimisedBuildRuns) {
  auto y = empty<int>({1});
  const Runs runs = execute_everywhere(cuda("needs_optimiser")({.block = 1}, out(y)), kOnlyCpu);
  EXPECT_THAT(runs, Agree());
  EXPECT_THAT(labels(runs), ElementsAre("cpu order.cu", "cpu order.cu rescheduled"));
  EXPECT_THAT(runs.not_run,
              testing::Contains(Says("at a second level of optimisation", "nonesuch")));
}
#endif

}  // namespace
}  // namespace kc::runs_test
