// The manual's snippets on matchers and findings.

#include <string>

#include "kernels.h"

namespace {

const kc::Kernel cube{"cube", {"typed.cl"}};

class Cube : public kc::KernelTest<kc::DType, kc::Shape> {};  // Cube.Works/cuda_f32_33x65
KC_INSTANTIATE(Cube, testing::Values(kc::f16, kc::f32), testing::Values(kc::Shape{33, 65}));

TEST_P(Cube, Works) {
  const kc::DType dtype = param<kc::DType>();
  const kc::Shape& shape = param<kc::Shape>();
  if (dtype == kc::f16) skip_unless(kc::Feature::f16);

  kc::with_type(dtype, [&]<class T>() {
    const kc::Tensor<T> x = rng().uniform<T>(shape, -2, 2);
    auto y = kc::empty<T>(shape);
    run(cube.define("T", dtype)(kc::nd_range(shape.size()), kc::in(x), kc::out(y)));
    EXPECT_THAT(y, kc::AllClose(kc::as_eigen(x.template cast<double>()).array().cube()));
  });
}

class Verdicts : public kc::KernelTest<> {};
KC_INSTANTIATE(Verdicts);

TEST_P(Verdicts, CoverEveryOutput) {
  const kc::Kernel row_max{"row_max", {"kernels.cl"}};
  const kc::Tensor<float> x({2, 3}, {1, 5, 2, 7, 3, 4});
  auto maxima = kc::empty<float>({2});
  auto indices = kc::empty<int>({2});
  const auto call_of = [&](const kc::Kernel& kernel) {
    return kernel(kc::nd_range(2), kc::in(x), kc::out(maxima), kc::out(indices), 3);
  };
  const kc::Call plain = call_of(row_max);
  const kc::Call fast = call_of(row_max.with_options({.fast_math = true}));

  EXPECT_THAT(run(plain), kc::OutputsAre(kc::AllClose({5.0, 7.0}), kc::AllEqual({1, 0})));
  EXPECT_THAT(run(fast), kc::AllClose(run(plain)));
}

TEST_P(Verdicts, FollowABaseline) {
  const auto x = rng().uniform<float>({1000}, -2, 2);
  const auto baseline_in_f32 = kc::from_eigen(kc::as_eigen(x).array().cube());
  const auto truth_in_f64 = kc::from_eigen(kc::as_eigen(x).cast<double>().array().cube());
  auto y = kc::empty<float>({1000, 1});

  run(cube.define("T", kc::f32)(kc::nd_range(1000), kc::in(x), kc::out(y)));

  EXPECT_THAT(y, kc::AsAccurateAs(baseline_in_f32, truth_in_f64, 2));
}

TEST_P(Verdicts, FollowAGoldenFile) {
  auto y = kc::empty<float>({8});

  run(cube.define("T", kc::f32)(kc::nd_range(8), kc::in(kc::iota<float>({8})), kc::out(y)));

  EXPECT_THAT(y, kc::MatchesGolden("golden/cubes.npy"));  // or with a tolerance, as for AllClose
}

Eigen::ArrayXd softmax(const Eigen::ArrayXd& x) { return x.exp() / x.exp().sum(); }

// The gradient of `loss` at x, by central differences.
Eigen::ArrayXd gradient(const auto& loss, const Eigen::ArrayXd& x) {
  constexpr double kStep = 1e-5;
  Eigen::ArrayXd slopes(x.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    const Eigen::ArrayXd step = kStep * Eigen::VectorXd::Unit(x.size(), i);
    slopes[i] = (loss(x + step) - loss(x - step)) / (2 * kStep);
  }
  return slopes;
}

TEST_P(Verdicts, HoldABackwardPassToFiniteDifferences) {
  const kc::Kernel backward{"softmax_backward", {"kernels.cl"}};
  const int n = 50;
  const Eigen::ArrayXd x = kc::as_eigen(rng().normal<double>({n}));
  const auto y = kc::from_eigen(softmax(x)).cast<float>();
  const auto dy = rng().normal<float>({n});
  auto dx = kc::empty<float>({n});

  run(backward(kc::nd_range(n), kc::in(y), kc::in(dy), kc::out(dx), n));

  const Eigen::ArrayXd weights = kc::as_eigen(dy).cast<double>();
  const auto loss = [&](const Eigen::ArrayXd& at) { return (weights * softmax(at)).sum(); };
  EXPECT_THAT(dx, kc::AllClose(gradient(loss, x)));
}

TEST_P(Verdicts, AllowAnIntendedRace) {
  const kc::Kernel find_positive =
      kc::Kernel{"find_positive", {"find.cl"}}.allow(kc::FindingKind::data_race, "find.cl", 4);
  const auto x = kc::iota<float>({64}, -32);
  auto index = kc::zeros<int>({1});

  run(find_positive(kc::nd_range(64), kc::in(x), kc::inout(index)));

  EXPECT_GT(x[index[0]], 0);
}

kc::Call call_of_draft(const std::string& draft, int n) {
  const kc::Kernel sum{"sum", {"../tutorial/drafts/" + draft + "/sum.cl"}};
  auto total = kc::empty<float>({1});
  return sum({.grid = 1, .block = 64}, kc::in(kc::iota<float>({n})), kc::out(total), n);
}

class TutorialDrafts : public kc::KernelTest<> {};
KC_INSTANTIATE(TutorialDrafts);

TEST_P(TutorialDrafts, FirstOverrunsAndRaces) {
  const kc::Call call = call_of_draft("first", 1000);

  skip_unless_checked();
  EXPECT_THAT(try_run(call), kc::HasFinding(kc::FindingKind::out_of_bounds));
  EXPECT_THAT(try_run(call), kc::HasFinding("data-race", "sum.cl", 12));
}

TEST_P(TutorialDrafts, SecondOverrunsAtOddSizes) {
  skip_unless_checked();
  EXPECT_THAT(try_run(call_of_draft("second", 1000)), testing::IsEmpty());
  EXPECT_THAT(try_run(call_of_draft("second", 1)), kc::HasFinding("out-of-bounds", "sum.cl", 7));
}

}  // namespace
