#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>

#include <cmath>

namespace {

const kc::Kernel attention{"attention", {"attention.cu"}};
constexpr int kHeadSize = 64;

using Halves = kc::Tensor<kc::half>;

// The textbook form, which holds all the scores at once.
Eigen::MatrixXd reference(const Halves& q, const Halves& k, const Halves& v, bool causal) {
  const auto exact = [](const Halves& x) { return kc::as_eigen(x.cast<double>()); };
  Eigen::MatrixXd weights = (exact(q) * exact(k).transpose() / std::sqrt(kHeadSize)).array().exp();
  if (causal) weights.triangularView<Eigen::StrictlyUpper>().setZero();
  return weights.rowwise().sum().cwiseInverse().asDiagonal() * weights * exact(v);
}

}  // namespace

// The parameters are the length of the sequence, and whether a query sees only the keys up to it.
class FlashAttention : public kc::KernelTest<int, bool> {};
KC_INSTANTIATE(FlashAttention, testing::Values(1, 64, 101), testing::Bool());

TEST_P(FlashAttention, MatchesEigen) {
  const auto [n, causal] = params();
  const auto q = rng().normal<kc::half>({n, kHeadSize}, 0, 2);
  const auto k = rng().normal<kc::half>({n, kHeadSize}, 0, 1);
  const auto v = rng().normal<kc::half>({n, kHeadSize}, 0, 1);
  auto out = kc::empty<kc::half>({n, kHeadSize});

  run(attention(kc::cover({32, n}, {.block = {32, 4}}), kc::in(q), kc::in(k), kc::in(v),
                kc::out(out), n, causal));

  EXPECT_THAT(out, kc::AllClose(reference(q, k, v, causal)));
}
