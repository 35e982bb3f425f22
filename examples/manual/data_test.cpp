// The manual's snippets on tensors, generators and properties.

#include <cstdint>

#include "kernels.h"

namespace {

TEST(Tensors, AreRandom) {
  kc::Rng rng(7);  // in a KernelTest, use rng()
  const auto x = rng.uniform<float>({1000}, -1, 1);
  const auto w = rng.normal<kc::half>({64, 64}, 0, 0.02);  // mean and standard deviation
  const kc::AnyTensor z = rng.uniform(kc::i64, {8}, 0, 1LL << 60);
  kc::Rng noise = rng.stream("noise");  // or kc::Rng(7, "noise")

  EXPECT_LE(kc::as_eigen(x).cwiseAbs().maxCoeff(), 1);
  EXPECT_THAT(w, kc::IsDistributedAs(kc::normal_distribution(0, 0.02)));
  EXPECT_EQ(z.type.dtype, kc::i64);
  EXPECT_THAT(noise.normal<float>({8}), kc::AllEqual(kc::Rng(7, "noise").normal<float>({8})));
}

TEST(Tensors, AreEigenMatrices) {
  const kc::Tensor<float> a({2, 2}, {1, 2, 3, 4});
  auto twice = kc::empty<float>({2, 2});

  const kc::Tensor<float> square = kc::from_eigen(kc::as_eigen(a) * kc::as_eigen(a));
  kc::as_eigen(twice) = 2.0f * kc::as_eigen(a);

  EXPECT_THAT(square.to_vector(), testing::ElementsAre(7, 10, 15, 22));
  EXPECT_THAT(twice.to_vector(), testing::ElementsAre(2, 4, 6, 8));
}

TEST(Generators, KeepToTheirOptions) {
  kc::for_all([] {
    const int n = kc::draw("n", kc::gen::extent(1, 100));
    const kc::Layout layout = kc::draw("layout", kc::gen::layout({3, n}));
    const kc::gen::TensorOptions whole{.patterns = {kc::gen::Pattern::small_integers}};

    const auto a = kc::draw("a", kc::gen::tensor<float>({3, n}));  // a kc::Tensor<float>
    const auto b = kc::draw("b", kc::gen::tensor<float>({n}, {.min = 0, .nan = true}));
    const auto c = kc::draw("c", kc::gen::tensor<kc::half>({n}, whole));
    const auto d = kc::draw("d", kc::gen::tensor(kc::bf16, {n}));  // a kc::AnyTensor
    const auto e = kc::draw("e", kc::gen::tensor<float>(layout));  // a view, with poison around it

    EXPECT_EQ(a.shape(), e.shape());
    EXPECT_FALSE((kc::as_eigen(b).array() < 0).any());
    EXPECT_THAT(c, kc::AllEqual(c.cast<int>()));
    EXPECT_EQ(d.type.dtype, kc::bf16);
  });
}

class Scale : public kc::KernelTest<> {};
KC_INSTANTIATE(Scale);

TEST_P(Scale, AnySize) {
  for_all([&] {  // or for_all({.cases = 500}, ...)
    const int n = kc::draw("n", kc::gen::extent(1, 100000));
    const auto x = kc::draw("x", kc::gen::tensor<float>({n}));
    auto y = kc::empty<float>({n});
    run(scale(kc::cover(n, {.block = 256}), 1.0f, kc::in(x), kc::out(y), n));
    EXPECT_THAT(y, kc::AllClose(x));
  });
}

TEST_P(Scale, AnyLaunch) {
  if (backend() != "cpu") GTEST_SKIP() << "a driver may compile again for each size of block";
  // Each case calls this twice, and only the launch differs.
  for_all_launches([&] {
    const int n = kc::draw("n", kc::gen::extent(1, 1000));
    const auto x = kc::draw("x", kc::gen::tensor<float>({n}));
    auto y = kc::empty<float>({n});
    return scale(kc::draw("launch", kc::gen::launch(device(), n)), 2.0f, kc::in(x), kc::out(y), n);
  });
}

// It runs every backend and source, so it belongs in a plain TEST.
TEST(ScaleEverywhere, AnySize) {
  kc::for_all_backends([] {
    const int n = kc::draw("n", kc::gen::extent(1, 1000));
    const auto x = kc::draw("x", kc::gen::tensor<float>({n}));
    auto y = kc::empty<float>({n});
    return scale(kc::cover(n, {.block = 256}), 2.0f, kc::in(x), kc::out(y), n);
  });
}

class Dequantize : public kc::KernelTest<> {};
KC_INSTANTIATE(Dequantize);

TEST_P(Dequantize, AnyBlocks) {
  const kc::Kernel dequantize{"dequantize", {"kernels.cl"}};
  const int n = 3;
  struct Q8 {
    float scale;
    std::int8_t quants[32];
  };
  const auto any_blocks = kc::gen::tensor_of({n}, [](kc::gen::ElementRng& random) {
    Q8 block{.scale = static_cast<float>(random.real(0.01, 1))};
    for (auto& quant : block.quants) quant = static_cast<std::int8_t>(random.integer(-127, 127));
    return block;
  });

  for_all({.cases = 10}, [&] {
    const auto blocks = kc::draw("blocks", any_blocks);
    auto y = kc::empty<float>({n, 32});
    run(dequantize({.grid = n, .block = 32}, kc::in(blocks), kc::out(y)));
    const auto exact = [&](auto i, auto j) { return 1.0 * blocks[i].scale * blocks[i].quants[j]; };
    EXPECT_THAT(y, kc::AllClose(kc::from_function<double>({n, 32}, exact)));
  });
}

}  // namespace
