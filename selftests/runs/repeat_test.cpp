#include <kernelcheck/eigen.h>

#include <cmath>
#include <numeric>
#include <set>

#include "backends/cpu/machine/schedule.h"
#include "selftests/runs/support.h"

namespace kc::runs_test {
namespace {

using testing::AllOf;
using testing::Not;

Runs repeat(const Call& call, int count = 10, const RunOptions& options = {}) {
  return execute_repeatedly(find_device({"cpu"}), call, count, options);
}

Tensor<float> terms(int count) { return Rng(0, "terms").uniform<float>({count}, 1, 2); }

std::vector<std::uint64_t> block_order(std::uint64_t seed, std::uint64_t count) {
  cpu::Schedule schedule(seed, count, 1);
  std::vector<std::uint64_t> order;
  while (const auto block = schedule.next_block()) order.push_back(*block);
  return order;
}

TEST(Runs, CanBeNarrowedToOneOutput) {
  auto next = zeros<int>({1});
  auto y = empty<int>({4});
  const Runs runs = repeat(opencl("ticket")({.grid = 4, .block = 1}, inout(next), out(y)));
  const std::vector<Output>& outputs = runs.all.front().result.outputs;
  EXPECT_THAT(runs.only(outputs[0].name), AreIdentical());
  EXPECT_THAT(runs.only(outputs[1].name), Not(AreIdentical()));
  EXPECT_THAT([&] { return runs.only("z"); },
              testing::ThrowsMessage<Error>(
                  testing::HasSubstr("no output named 'z'; it has " + outputs[0].name)));
}

TEST(Schedule, StartsEveryBlockOnceAndOddSeedsGoBackwards) {
  for (const std::uint64_t count : {1, 2, 63, 64, 65, 1000}) {
    std::vector<std::uint64_t> plain(count);
    std::iota(plain.begin(), plain.end(), 0);
    EXPECT_EQ(block_order(0, count), plain);
    for (std::uint64_t seed = 0; seed < 20; seed += 2) {
      std::vector<std::uint64_t> order = block_order(seed, count);
      std::ranges::reverse(order);
      EXPECT_EQ(order, block_order(seed + 1, count));
      std::ranges::sort(order);
      EXPECT_EQ(order, plain);
    }
  }
}

TEST(Schedule, ReachesEveryOrderOfFourBlocksWarpsOrLanes) {
  for (const auto& [launch, step] :
       {std::pair(Launch{.grid = 4, .block = 1}, 1), {{.block = 128}, 32}, {{.block = 4}, 1}}) {
    auto next = zeros<int>({1});
    auto y = empty<int>({4 * step});
    const Runs runs = repeat(opencl("ticket")(launch, inout(next), out(y)), 400);
    std::set<std::vector<int>> orders;
    for (const auto& run : runs.all) {
      const Tensor<int> tickets(run.result.output("y"));
      orders.insert({tickets[0] / step, tickets[step] / step, tickets[2 * step] / step});
    }
    EXPECT_EQ(orders.size(), 24);
  }
}

// There are more blocks than can be resident, so the far ones must not all start first.
TEST(Schedule, LetsBlocksWaitForEarlierOnes) {
  auto y = zeros<int>({6000});
  const Runs runs = repeat(opencl("chain")({.grid = 6000, .block = 1}, inout(y)), 4);
  EXPECT_THAT(runs, AreIdentical());
  EXPECT_EQ(Tensor<int>(runs.all.back().result.output("y"))[5999], 6000);
}

TEST(Schedule, TheRaceCheckKnowsWhichLaneCameLast) {
  auto y = zeros<int>({1});
  EXPECT_THAT(repeat(opencl("last_resets")({.grid = 2, .block = 40}, inout(y))), AreIdentical());
}

TEST(Repeat, StartsEachRunFromTheSnapshotAndKeepsOneCopy) {
  auto y = zeros<int>({64});
  const Runs runs = repeat(opencl("increment")({.grid = 2, .block = 32}, inout(y)));
  EXPECT_THAT(runs, AreIdentical());
  EXPECT_EQ(testing::PrintToString(runs), "10 runs of increment on cpu");
  EXPECT_THAT(runs.all.back().result.output("y"), AllClose(std::vector(64, 1)));
  EXPECT_EQ(runs.all.back().result.output("y").storage, runs.all[0].result.output("y").storage);
}

TEST(Repeat, AcceptsIntegerSums) {
  auto y = zeros<int>({1});
  const Runs runs = repeat(opencl("count")({.grid = 3, .block = 70}, inout(y)));
  EXPECT_THAT(runs, AreIdentical());
  EXPECT_THAT(runs.all[0].result.contentions, testing::IsEmpty());
}

TEST(Repeat, TwoRunsShowAnyTwoThreadsInBothOrders) {
  for (const std::uint64_t seed : {0, 1, 7, 1000}) {
    for (const Launch& launch : {Launch{.grid = 2, .block = 1}, {.block = 33}, {.block = 2}}) {
      auto next = zeros<int>({1});
      auto y = empty<int>({launch.grid.x * launch.block.x});
      const Call call = opencl("ticket")(launch, inout(next), out(y));
      EXPECT_THAT(failure(repeat(call, 2, {.seed = seed}), AreIdentical()),
                  Says("order.cl: 1 of 2 runs differs from the first",
                       "y from run 2 of order.cl, against run 1 of order.cl",
                       "likely cause: atomic-result: " + place_of("order.cl", "ticket")));
    }
  }
}

TEST(Repeat, NamesAFloatLoopAndAcceptsItWithinATolerance) {
  auto calls = zeros<int>({1});
  auto y = zeros<float>({1});
  const Runs runs =
      repeat(opencl("sum")({.grid = 4, .block = 64}, in(terms(256)), inout(calls), inout(y)));
  EXPECT_THAT(failure(runs, AreIdentical()),
              AllOf(Says("likely cause: compare-and-swap: " + place_of("order.cl", "loop")),
                    Not(Says("calls"))));
  EXPECT_THAT(runs, AreIdentical({}));
  EXPECT_THAT(runs, AreIdentical({.rtol = 1e-5}));
  EXPECT_THAT(failure(runs, AreIdentical({.rtol = 1e-9})), Says("tolerance: ", "likely cause"));
}

TEST(Repeat, NamesExchangesAndOperationsThatDoNotCommute) {
  auto y = zeros<int>({1});
  EXPECT_THAT(failure(repeat(opencl("last_wins")({.block = 2}, inout(y))), AreIdentical()),
              Says("atomic-exchange: " + place_of("order.cl", "exchange")));
  EXPECT_THAT(failure(repeat(opencl("mixed")({.grid = 2, .block = 1}, inout(y))), AreIdentical()),
              Says("mixed-atomics: " + place_of("order.cl", "add")));
}

TEST(Repeat, ARaceFailsThoughTheOutputsMatch) {
  auto y = zeros<int>({1});
  const Runs runs = repeat(opencl("racy_sum")({.grid = 2, .block = 1}, inout(y)));
  EXPECT_THAT(failure(runs, AreIdentical()), Says("the outputs match, but there are findings",
                                                  "data-race", place_of("order.cl", "update")));
  EXPECT_THAT(runs, Not(AreIdentical({.rtol = 0.1})));
}

TEST(Repeat, AnAllowedFindingIsOnlyACause) {
  const auto allowing = [](const std::string& entry, FindingKind kind, const std::string& mark) {
    auto y = zeros<int>({1});
    const Kernel kernel = opencl(entry).allow(kind, "order.cl", line_of("order.cl", mark));
    return failure(repeat(kernel({.grid = 4, .block = 1}, inout(y))), AreIdentical());
  };
  EXPECT_EQ(allowing("racy_sum", FindingKind::data_race, "update"), kMatched);
  EXPECT_THAT(allowing("racy_store", FindingKind::data_race, "store"),
              Says("likely cause: data-race: " + place_of("order.cl", "store")));
}

TEST(Repeat, NamesAnUndefinedValue) {
  auto y = empty<int>({4});
  EXPECT_THAT(failure(repeat(opencl("stale")({.grid = 4, .block = 1}, out(y))), AreIdentical()),
              Says("uninitialized-read", place_of("order.cl", "stale")));
}

TEST(Repeat, StopsAtAHang) {
  auto y = zeros<int>({1});
  const Runs runs =
      repeat(opencl("spin")({.block = 1}, inout(y)), 10, {.instruction_budget = 10'000});
  EXPECT_EQ(runs.all.size(), 1);
  EXPECT_THAT(failure(runs, AreIdentical()), Says("in run 1 of order.cl, hang"));
}

TEST(Repeat, JudgesEachSourceByItself) {
  const Source source = "kernels/order.cl";
  auto y = zeros<int>({1});
  const auto with = [&](const std::string& second) {
    const Kernel both{"count", {source, source.with_entry(second)}};
    return failure(repeat(both({.block = 8}, inout(y))), AreIdentical());
  };
  EXPECT_THAT(with("last_wins"),
              Says("order.cl (source 1): all 10 runs match", "run 2 of order.cl (source 2)"));
}

TEST(Repeat, ANanRepeatsButPoisonDoesNot) {
  auto x = terms(4);
  x[1] = NAN;
  auto y = empty<float>({4});
  const Runs runs = repeat(opencl("copy")({.block = 4}, in(x), out(y)));
  EXPECT_THAT(runs, AllOf(AreIdentical(), AreIdentical({.rtol = 1e-6})));

  const Call partial = opencl("copy")({.block = 3}, in(x), out(y));
  EXPECT_THAT(failure(repeat(partial), AreIdentical()), Says("unwritten-output"));
  Device& driver = find_device({"opencl"});
  EXPECT_THAT(failure(execute_repeatedly(driver, partial), AreIdentical()),
              Says("1 of the 4 elements of y was not written"));
}

TEST(Repeat, NeedsAnOutputAndTwoRuns) {
  auto y = zeros<int>({1});
  EXPECT_THAT(failure(repeat(opencl("count")({.block = 1}, scratch(y))), AreIdentical()),
              Says("the call has no output to compare"));
  EXPECT_THAT([&] { repeat(opencl("count")({.block = 1}, inout(y)), 1); },
              testing::ThrowsMessage<Error>(Says("at least 2, not 1")));
}

#if KC_TEST_CUDA
template <class T>
void expect_float_atomic(const std::string& type) {
  auto y = zeros<T>({1});
  auto x = terms(32);
  if (std::is_same_v<T, double>) x[0] = 0x1p40F;  // Or else the sum would be exact.
  const Kernel sum = cuda("sum<" + type + ">").with_options({.architecture = "sm_90"});
  const Call call = sum({.block = 32}, in(x), inout(y));
  EXPECT_THAT(failure(repeat(call), AreIdentical()),
              Says("likely cause: ", place_of("order.cu", "float"), "float atomic"))
      << type;
}

TEST(Repeat, NamesAFloatAtomicWithinOneWarp) {
  expect_float_atomic<float>("float");
  expect_float_atomic<double>("double");
  expect_float_atomic<half>("__half");
  expect_float_atomic<bfloat16>("__nv_bfloat16");
}

TEST(Repeat, ReordersDistantBlocksAndBlamesTheAtomicOnTheOutputFirst) {
  auto next = zeros<int>({1});
  auto own = zeros<float>({3, 256});
  auto y = zeros<float>({256});
  const Call call = cuda("split_sum")({.grid = {256, 3}, .block = 1}, in(terms(768)), inout(next),
                                      inout(own), inout(y));
  EXPECT_THAT(failure(repeat(call), AreIdentical()),
              AllOf(Says("likely cause: float-atomic: " + place_of("order.cu", "split"),
                         "possible cause: atomic-result"),
                    Not(Says("adds to own"))));
}
#endif

}  // namespace
}  // namespace kc::runs_test
