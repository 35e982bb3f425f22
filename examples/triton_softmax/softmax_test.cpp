#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>

// softmax.py writes this file, and prints the block and the shared bytes that Triton chose.
const kc::Kernel softmax{"softmax", {"softmax.ptx"}};

// The parameter is the number of columns, which the kernel takes up to 256.
class TritonSoftmax : public kc::KernelTest<int> {};
KC_INSTANTIATE(TritonSoftmax, testing::Values(1, 200, 256));

TEST_P(TritonSoftmax, MatchesEigen) {
  const int rows = 5;
  const int columns = param();
  // exp overflows on these, unless each row's maximum is subtracted first.
  const auto x = rng().uniform<float>({rows, columns}, 100, 105);
  auto y = kc::empty<float>({rows, columns});

  // Triton appends two pointers to scratch memory, which this kernel does not use.
  run(softmax({.grid = rows, .block = 128, .shared_bytes = 16}, kc::in(x), kc::out(y), columns,
              nullptr, nullptr));

  const Eigen::ArrayXXd weights = kc::as_eigen(x).cast<double>().array().exp();
  EXPECT_THAT(y, kc::AllClose(weights.colwise() / weights.rowwise().sum()));
}
