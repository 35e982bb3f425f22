#include <kernelcheck/kernelcheck.h>

// One list of arguments serves all three sources. In the shader, the tensors are bindings 0 and 1,
// and the scalars are the push constants.
const kc::Kernel block_sums{"block_sums",
                            {"block_sums.cl",
#ifdef EXAMPLES_WITH_CUDA
                             "block_sums.cu",
#endif
                             "block_sums.comp"}};

constexpr int kSize = 1000;
const kc::Launch kBlocks = kc::cover(kSize, {.block = 64});

class BlockSums : public kc::KernelTest<> {};
KC_INSTANTIATE(BlockSums);  // BlockSums.MatchALoop/cpu, /opencl, /cuda and /vulkan

TEST_P(BlockSums, MatchALoop) {
  const auto x = rng().uniform<float>({kSize}, 0, 1);
  auto sums = kc::empty<float>({kBlocks.grid.x});
  auto expected = kc::zeros<double>(sums.shape());
  for (int i = 0; i < kSize; ++i) expected[i / 64] += 0.3f * x[i];

  run(block_sums(kBlocks, kc::in(x), kSize, 0.3f, kc::out(sums)));

  EXPECT_THAT(sums, kc::AllClose(expected));
}

TEST(BlockSumsEverywhere, Agree) {
  const auto x = kc::Rng(0, "x").uniform<float>({kSize}, 0, 1);
  auto sums = kc::empty<float>({kBlocks.grid.x});
  const kc::Call call = block_sums(kBlocks, kc::in(x), kSize, 0.3f, kc::out(sums));

  EXPECT_THAT(kc::run_everywhere(call), kc::Agree());
}
