// The toolkit's libraries give the right answers with no finding, and their misuse is still found.
#include <kernelcheck/rng.h>

#include <algorithm>
#include <numeric>

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using testing::Contains;
using testing::Each;

constexpr int kThreads = 128;

Kernel cub(const std::string& entry) { return {entry, {"kernels/cub.cu"}}; }
Kernel groups(const std::string& entry) { return {entry, {"kernels/cooperative_groups.cu"}}; }
Kernel libcudacxx(const std::string& entry) { return {entry, {"kernels/libcudacxx.cu"}}; }

Tensor<int> inputs(int count) { return Rng(1).uniform<int>({count}, 0, 99); }

int sum(const Tensor<int>& x, int begin, int end) {
  return std::accumulate(x.data() + begin, x.data() + end, 0);
}

std::vector<int> sums_so_far(const Tensor<int>& x, int run_length) {
  std::vector<int> sums(x.size());
  for (int i = 0; i < x.size(); ++i) sums[i] = sum(x, i - i % run_length, i + 1);
  return sums;
}

auto RacesIn(const std::string& file) { return Contains(Is(FindingKind::data_race, file + ":")); }

// The kernel's last parameter says whether it synchronises.
void expect_reversal(const Kernel& kernel, const Launch& launch, const std::string& file) {
  const auto x = inputs(kThreads);
  auto y = empty<int>({kThreads});
  run(kernel(launch, in(x), out(y), true));
  std::vector<int> expected = x.to_vector();
  std::ranges::reverse(expected);
  EXPECT_EQ(y.to_vector(), expected);
  EXPECT_THAT(try_run(kernel(launch, in(x), out(y), false)).findings, RacesIn(file));
}

TEST(Cub, ScansABlock) {
  const auto x = inputs(2 * kThreads);
  for (const char* entry : {"scan_by_raking", "scan_by_warps"}) {
    auto y = empty<int>(x.shape());
    run(cub(entry)({.block = kThreads}, in(x), out(y)));
    EXPECT_EQ(y.to_vector(), sums_so_far(x, 2 * kThreads)) << entry;
  }
}

TEST(Cub, SumsPartOfABlock) {
  const auto x = inputs(kThreads);
  for (const char* entry : {"sum_by_raking", "sum_by_warps"}) {
    for (const int count : {1, 45, kThreads}) {
      auto y = empty<int>({1});
      run(cub(entry)({.block = kThreads}, in(x), out(y), count));
      EXPECT_EQ(y[0], sum(x, 0, count)) << entry << ' ' << count;
    }
  }
}

TEST(Cub, SortsAndCounts) {
  const auto x = inputs(2 * kThreads);
  std::vector<int> keys = x.to_vector();
  auto sorted = empty<int>(x.shape());
  run(cub("merge_sort")({.block = kThreads}, in(x), out(sorted)));
  std::ranges::sort(keys);
  EXPECT_EQ(sorted.to_vector(), keys);

  auto bins = empty<int>({100});
  run(cub("histogram")({.block = kThreads}, in(x), out(bins)));
  for (int bin = 0; bin < 100; ++bin) EXPECT_EQ(bins[bin], std::ranges::count(keys, bin));
}

TEST(Cub, WorksOnPartsOfAWarp) {
  const auto x = inputs(kThreads);
  auto prefixes = empty<int>({kThreads});
  auto total = empty<int>({1});
  run(cub("warp_primitives")({.block = kThreads}, in(x), out(prefixes), out(total)));
  EXPECT_EQ(prefixes.to_vector(), sums_so_far(x, 8));
  EXPECT_EQ(total[0], sum(x, 0, 7));
}

TEST(Cub, ReusingStorageNeedsABarrier) {
  const auto x = inputs(2 * kThreads);
  auto y = empty<int>(x.shape());
  const Kernel kernel = cub("reuse_storage");
  run(kernel({.block = kThreads}, in(x), out(y), true));
  EXPECT_THAT(try_run(kernel({.block = kThreads}, in(x), out(y), false)).findings,
              RacesIn("cub.cu"));
}

TEST(CooperativeGroups, TilesScanAndReduceWithinAndAcrossWarps) {
  const auto x = inputs(kThreads);
  for (const int width : {8, 64}) {
    auto y = empty<int>({kThreads});
    run(groups("tiles_of_" + std::to_string(width))({.block = kThreads}, in(x), out(y)));
    const std::vector<int> sums = sums_so_far(x, width);
    for (int i = 0; i < kThreads; ++i) EXPECT_EQ(y[i], sums[i] + 1000 * sums[i | (width - 1)]);
  }
}

TEST(CooperativeGroups, ATileOrdersItsOwnWarps) {
  expect_reversal(groups("reverse_in_tile"), {.block = kThreads}, "cooperative_groups.cu");
}

TEST(CooperativeGroups, ActiveLanesShareAnAtomic) {
  const auto x = inputs(kThreads);
  std::vector<int> odd = x.to_vector();
  std::erase_if(odd, [](int value) { return value % 2 == 0; });
  auto y = empty<int>({std::ssize(odd)});
  auto count = zeros<int>({1});
  run(groups("keep_odd")({.block = kThreads}, in(x), out(y), inout(count)));
  EXPECT_THAT(y.to_vector(), testing::UnorderedElementsAreArray(odd));
}

TEST(CooperativeGroups, WaitingOrdersACopy) {
  expect_reversal(groups("reverse_by_copy"), {.block = kThreads}, "cooperative_groups.cu");
}

TEST(CooperativeGroups, GridSyncOrdersBlocks) {
  expect_reversal(groups("reverse_in_grid"), {.grid = 2, .block = 64}, "cooperative_groups.cu");
}

TEST(Libcudacxx, ReleaseAndAcquireOrderBlocks) {
  const auto x = inputs(20);
  auto y = empty<int>({20});
  const auto chain = [&](bool synchronized) {
    return libcudacxx("chain")({.grid = 20}, in(x), out(y), scratch(zeros<int>({20})),
                               synchronized);
  };
  run(chain(true));
  EXPECT_EQ(y.to_vector(), sums_so_far(x, 20));
  EXPECT_THAT(try_run(chain(false)).findings, RacesIn("libcudacxx.cu"));
}

TEST(Libcudacxx, SemaphoresAndNarrowAtomicsCount) {
  auto locked = zeros<int>({1});
  auto halves = empty<short>({3, 2});
  run(libcudacxx("count")({.grid = 3, .block = 64}, inout(locked), out(halves)));
  EXPECT_EQ(locked[0], 3 * 64);
  EXPECT_THAT(halves.to_vector(), Each(32));
}

TEST(Libcudacxx, BarriersAndPipelinesOrderCopies) {
  for (const char* entry :
       {"reverse_by_barrier", "reverse_by_pipeline", "reverse_by_block_pipeline"}) {
    expect_reversal(libcudacxx(entry), {.block = kThreads}, "libcudacxx.cu");
  }
}

}  // namespace
}  // namespace kc::cpu_test
