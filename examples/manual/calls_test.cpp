// The manual's snippets on kernels, arguments and launches.

#include <algorithm>
#include <cstdint>

#include "kernels.h"

namespace {

class Calls : public kc::KernelTest<> {};
KC_INSTANTIATE(Calls);

TEST_P(Calls, TakeCompileOptions) {
  const kc::Kernel tile_ids{
      "tile_ids", {"tile_ids.cl"}, {.defines = {{"TILE", "16"}}, .include_paths = {"lib"}}};
  auto ids = kc::empty<int>({64});

  run(tile_ids(kc::nd_range(64), kc::out(ids)));
  EXPECT_EQ(ids[63], 3);

  run(tile_ids.define("TILE", 32)(kc::nd_range(64), kc::out(ids)));
  EXPECT_EQ(ids[63], 1);
}

TEST_P(Calls, SpecializeAShader) {
  if (backend() != "vulkan") GTEST_SKIP() << "only vulkan runs shaders";
  const kc::Kernel shader{"tile_ids", {"tile_ids.comp"}};
  const kc::Kernel tiled = shader.specialize("TILE", 16).specialize(3, true);  // by name or by id
  auto ids = kc::empty<std::uint32_t>({64});

  run(tiled(kc::nd_range(64), kc::out(ids)));

  EXPECT_THAT(ids, kc::AllEqual(kc::from_function<int>({64}, [](auto i) { return i / 16 + 1; })));
}

TEST_P(Calls, WriteOnlyInsideAView) {
  const kc::Kernel copy_lower{"copy_lower", {"kernels.cl"}};
  const int m = 5;
  const int n = 7;
  const int ldc = 8;
  const auto a = rng().uniform<float>({m, n}, -1, 1);
  auto padded = kc::empty<float>({m, ldc});
  auto c = padded.slice(1, 0, n);  // m by n, with leading dimension ldc
  auto lower = c.masked([](auto row, auto column) { return column <= row; });

  run(copy_lower(kc::nd_range({n, m}), kc::in(a), kc::out(lower), n, ldc));

  EXPECT_THAT(lower, kc::AllEqual(a));
}

TEST_P(Calls, TakeImages) {
  skip_unless(kc::Feature::images);
  const kc::Kernel blur{"blur", {"blur.cl"}};
  const int width = 32;
  const int height = 16;
  const auto photo = rng().uniform<std::uint8_t>({height, width, 4}, 0, 255);
  auto blurred = kc::empty<float>({height, width, 4});

  // kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t sampler)
  run(blur(kc::cover({width, height}, {.block = {16, 16}}),
           kc::image(kc::in(photo), {.normalized = true}), kc::image(kc::out(blurred)),
           kc::Sampler{.filter = kc::Filter::linear}));

  const auto mean_of_four = [&](std::int64_t y, std::int64_t x, std::int64_t c) {
    const std::int64_t up = std::max<std::int64_t>(y - 1, 0);
    const std::int64_t left = std::max<std::int64_t>(x - 1, 0);
    return (photo(up, left, c) + photo(up, x, c) + photo(y, left, c) + photo(y, x, c)) / 1020.0;
  };
  const auto expected = kc::from_function<double>(photo.shape(), mean_of_four);
  EXPECT_THAT(blurred, kc::AllClose(expected, {.atol = 0.004}));
}

TEST_P(Calls, FormAPipeline) {
  const kc::Kernel square{"square", {"kernels.cl"}};
  const kc::Kernel total{"total", {"kernels.cl"}};
  const kc::Kernel divide{"divide", {"kernels.cl"}};
  const int n = 1000;
  const kc::Launch launch = kc::cover(n, {.block = 256});
  const auto x = rng().uniform<float>({n}, -1, 1);
  auto squares = kc::empty<float>({n});
  auto sum = kc::empty<float>({1});
  auto y = kc::empty<float>({n});

  kc::Pipeline normalise("normalise");
  normalise.then("square", square(launch, kc::in(x), kc::out(squares), n))
      .then("sum", total(kc::nd_range(1), kc::in(squares), kc::out(sum), n))
      .then("divide", divide(launch, kc::in(x), kc::in(sum), kc::out(y), n));
  const kc::Result result = run(normalise);

  EXPECT_THAT(y, kc::AllClose(kc::as_eigen(x) / kc::as_eigen(x).squaredNorm()));
  EXPECT_EQ(result.of_stage("sum").counters.at("threads"), 1u);
}

TEST_P(Calls, RunAsynchronously) {
  const int n = 1000;
  const kc::Launch launch = kc::cover(n, {.block = 256});
  const auto x = rng().uniform<float>({n}, -1, 1);
  auto y = kc::empty<float>({n});
  auto z = kc::empty<float>({n});

  kc::PendingRun first = run_async(scale(launch, 2.0f, kc::in(x), kc::out(y), n));
  kc::PendingRun second = run_async(scale(launch, 3.0f, kc::in(x), kc::out(z), n));
  first.get();  // judges the result and fills y, as run does
  EXPECT_THAT(y, kc::AllClose(2.0f * kc::as_eigen(x)));

  if (!second.is_ready(0.5)) second.cancel();
  if (second.get().error == kc::kCancelled) return;
  EXPECT_THAT(z, kc::AllClose(3.0f * kc::as_eigen(x)));
}

#ifdef EXAMPLES_WITH_CUDA

TEST_P(Calls, TakeATemplateInANamespace) {
  const kc::Kernel negate{"negate",
                          {kc::Source("kernels.cu").with_entry("ops::negate"), "kernels.cl"}};
  const kc::Kernel for_floats = negate.instantiate(kc::f32);
  const kc::Kernel for_doubles = negate.only(kc::Language::cuda).instantiate(kc::f64);
  auto floats = kc::full<float>({4}, 1);
  auto doubles = kc::full<double>({4}, 2);

  run(for_floats({.block = 4}, kc::inout(floats)));
  EXPECT_THAT(floats, kc::AllEqual(-1));
  run(for_doubles({.block = 4}, kc::inout(doubles)));
  EXPECT_THAT(doubles, kc::AllEqual(-2));
}

TEST_P(Calls, DifferBySource) {
  const kc::Kernel reduce{"reduce", {"kernels.cu", "kernels.cl"}};
  const auto x = kc::full<float>({1024}, 1);
  auto sums = kc::empty<float>({4});

  run(reduce({.grid = 4, .block = 256}, kc::in(x), kc::out(sums), kc::local<float>(256))
          .with(kc::Language::cuda, {.grid = 4, .block = 256, .shared_bytes = 1024}, kc::in(x),
                kc::out(sums)));

  EXPECT_THAT(sums, kc::AllEqual(256));
}

TEST_P(Calls, HoldPointers) {
  const int n = 32;
  const auto x = rng().uniform<float>({n}, -1, 1);
  auto y = kc::empty<float>({n});
  auto c0 = kc::empty<float>({1});
  auto c1 = kc::empty<float>({1});
  struct Node {
    const Node* next;
  };
  const auto nodes = kc::zeros<Node>({n});

  struct Params {
    const float* x;
    float* rows[2];
    int n;
  };
  const auto params = kc::value(Params{.n = n})
                          .set_pointer(&Params::x, kc::in(x))
                          .set_pointer({&Params::rows, 0}, kc::out(y))
                          .set_pointer(16, nullptr);

  // In a tensor of structs, the element comes first.
  kc::Pointer list = kc::in(nodes);
  for (int i = 0; i + 1 < n; ++i) list.set_pointer(i, &Node::next, kc::in(nodes) + (i + 1));

  // For `float* const* c`, as in a batched matrix product.
  const auto batch = kc::pointers({kc::out(c0), kc::out(c1)});

  run(kc::Kernel("copy_to_rows", "kernels.cu")({.grid = 1, .block = n}, params));
  run(kc::Kernel("count_nodes", "kernels.cu")({.grid = 1, .block = 2}, list, batch));
  EXPECT_THAT(y, kc::AllEqual(x));
  EXPECT_THAT(c0, kc::AllEqual(n));
  EXPECT_THAT(c1, kc::AllEqual(n));
}

TEST_P(Calls, SetVariables) {
  const kc::Kernel histogram{"histogram", {"kernels.cu"}};
  const int n = 10;
  const auto x = kc::iota<float>({n});
  const auto edges = kc::iota<float>({3}, 1);
  auto counts = kc::zeros<int>({4});

  run(histogram({.grid = 1, .block = 32}, kc::in(x), n)
          .with_variable("edges", kc::in(edges))
          .with_variable("gain", 0.5f)
          .with_variable("stats::counts", kc::inout(counts)));

  EXPECT_THAT(counts, kc::AllEqual({2, 2, 2, 4}));
}

#endif

}  // namespace
