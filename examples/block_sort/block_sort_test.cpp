#include <kernelcheck/kernelcheck.h>

#include <algorithm>
#include <numeric>

const kc::Kernel block_sort{"block_sort", {"block_sort.cu"}};

class BlockSort : public kc::KernelTest<kc::DType> {};
KC_INSTANTIATE(BlockSort, testing::Values(kc::i32, kc::f32));

TEST_P(BlockSort, MatchesStableSort) {
  constexpr int kThreads = 128;
  constexpr int kItems = 4;
  constexpr int kTile = kThreads * kItems;
  const int n = 2 * kTile + 77;

  kc::with_type<int, float>(param(), [&]<class Key>() {
    // So few values give many ties, which must keep their order.
    const auto keys = rng().uniform<int>({n}, -100, 100).cast<Key>();
    auto sorted = kc::empty<Key>({n});
    auto origins = kc::empty<int>({n});

    run(block_sort.instantiate(param(), kThreads, kItems)(
        {.grid = 3, .block = kThreads}, kc::in(keys), kc::out(sorted), kc::out(origins), n));

    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int i) { return std::pair(i / kTile, keys[i]); });
    EXPECT_THAT(origins, kc::AllClose(order));
    const auto expected = kc::from_function<Key>({n}, [&](int i) { return keys[order[i]]; });
    EXPECT_THAT(sorted, kc::AllClose(expected, {.rtol = 0}));
  });
}
