#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>

#include "../languages.h"

class Saxpy : public kc::KernelTest<std::string> {};
KC_INSTANTIATE(Saxpy, languages());  // Saxpy.MatchesEigen/cpu_cl

TEST_P(Saxpy, MatchesEigen) {
  const kc::Kernel saxpy{"saxpy", {"saxpy." + param()}};
  const int n = 1000;  // Not a multiple of the block, so the last block has idle threads.
  const auto x = rng().uniform<float>({n}, -1, 1);
  auto y = rng().uniform<float>({n}, -1, 1);
  const Eigen::VectorXf expected = 2.5f * kc::as_eigen(x) + kc::as_eigen(y);

  run(saxpy(kc::cover(n, {.block = 256}), 2.5f, kc::in(x), kc::inout(y), n));

  EXPECT_THAT(y, kc::AllClose(expected));
}
