#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>

#include "../languages.h"

// The shapes are m, n and k: whole tiles, and a ragged edge on every side.
class Matmul : public kc::KernelTest<std::string, kc::Shape> {};
KC_INSTANTIATE(Matmul, languages(), testing::Values(kc::Shape{32, 32, 32}, kc::Shape{33, 65, 47}));

TEST_P(Matmul, MatchesEigen) {
  const auto& [language, shape] = params();
  const kc::Kernel matmul{"matmul", {"matmul." + language}};
  const auto m = static_cast<int>(shape[0]);
  const auto n = static_cast<int>(shape[1]);
  const auto k = static_cast<int>(shape[2]);
  const auto a = rng().uniform<float>({m, k}, -1, 1);
  const auto b = rng().uniform<float>({k, n}, -1, 1);
  auto c = kc::empty<float>({m, n});

  run(matmul(kc::cover({n, m}, {.block = {16, 16}}), kc::in(a), kc::in(b), kc::out(c), m, n, k));

  // A reference in double precision leaves the whole tolerance to the kernel.
  EXPECT_THAT(c, kc::AllClose(kc::as_eigen(a).cast<double>() * kc::as_eigen(b).cast<double>()));
}
