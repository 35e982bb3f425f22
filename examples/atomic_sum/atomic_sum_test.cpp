#include <kernelcheck/kernelcheck.h>

namespace {

#ifdef EXAMPLES_WITH_CUDA
const kc::Kernel atomic_sum{"atomic_sum", {"atomic_sum.cu", "atomic_sum.cl"}};
#else
const kc::Kernel atomic_sum{"atomic_sum", {"atomic_sum.cl"}};
#endif
constexpr int kCount = 1000;
const kc::Launch kLaunch = kc::cover(kCount, {.block = 128});

class AtomicSum : public kc::KernelTest<> {};
KC_INSTANTIATE(AtomicSum);

TEST_P(AtomicSum, RepeatsButForRounding) {
  const auto x = rng().uniform<float>({kCount}, 0, 1);
  auto total = kc::zeros<float>({1});
  const kc::Call call = atomic_sum(kLaunch, kc::in(x), kc::inout(total), kCount);

  // Without the tolerance this fails, and names the line of the atomic.
  EXPECT_THAT(repeat(call), kc::AreIdentical({}));
}

TEST_P(AtomicSum, RepeatsExactlyOnWholeNumbers) {
  const auto x = kc::from_function<float>({kCount}, [](auto i) { return i % 2; });
  auto total = kc::zeros<float>({1});

  EXPECT_THAT(repeat(atomic_sum(kLaunch, kc::in(x), kc::inout(total), kCount), 10),
              kc::AreIdentical());
  EXPECT_EQ(total[0], kCount / 2);
}

// A plain TEST, as it picks the backends itself.
TEST(AtomicSumEverywhere, Agrees) {
  const auto x = kc::Rng(0, "x").uniform<float>({kCount}, 0, 1);
  auto total = kc::zeros<float>({1});
  const kc::Call call = atomic_sum(kLaunch, kc::in(x), kc::inout(total), kCount);

  EXPECT_THAT(kc::run_everywhere(call), kc::Agree());
}

}  // namespace
