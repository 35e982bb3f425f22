#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>

const kc::Kernel gemm{"gemm", {"gemm.cu"}};

// The shapes are m, n and k: whole tiles, and a ragged edge on every side.
class TensorCoreGemm : public kc::KernelTest<kc::Shape> {};
KC_INSTANTIATE(TensorCoreGemm, testing::Values(kc::Shape{64, 32, 96}, kc::Shape{33, 65, 47}));

TEST_P(TensorCoreGemm, MatchesEigen) {
  const auto m = static_cast<int>(param()[0]);
  const auto n = static_cast<int>(param()[1]);
  const auto k = static_cast<int>(param()[2]);
  const auto a = rng().uniform<kc::half>({m, k}, -1, 1);
  const auto b = rng().uniform<kc::half>({k, n}, -1, 1);
  auto c = kc::empty<float>({m, n});
  const kc::Launch launch{.grid = {(n + 31) / 32, (m + 31) / 32}, .block = 128};

  run(gemm(launch, kc::in(a), kc::in(b), kc::out(c), m, n, k));

  // Products of halves are exact and the sums are in f32, so the tolerance of f32 holds.
  EXPECT_THAT(c, kc::AllClose(kc::as_eigen(a.cast<double>()) * kc::as_eigen(b.cast<double>())));
}
