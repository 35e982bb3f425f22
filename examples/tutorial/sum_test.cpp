#include <kernelcheck/eigen.h>
#include <kernelcheck/kernelcheck.h>
#include <kernelcheck/property.h>

const kc::Kernel sum{"sum", {"sum.cl"}};
const kc::Launch kOneBlock{.grid = 1, .block = 64};

class Sum : public kc::KernelTest<> {};
KC_INSTANTIATE(Sum);

TEST_P(Sum, AddsPositiveTerms) {
  const auto x = rng().uniform<float>({1000}, 0, 1);
  auto total = kc::empty<float>({1});

  run(sum(kOneBlock, kc::in(x), kc::out(total), 1000));

  EXPECT_THAT(total, kc::AllClose(kc::as_eigen(x).cast<double>().sum()));
}

TEST_P(Sum, AddsTermsThatCancel) {
  const kc::Tensor<float> x({4}, {1000, 0.1f, -1000, 0});
  auto total = kc::empty<float>({1});

  run(sum(kOneBlock, kc::in(x), kc::out(total), 4));

  const Eigen::VectorXd terms = kc::as_eigen(x).cast<double>();
  EXPECT_THAT(total, kc::AllClose(terms.sum(), {.magnitude = terms.cwiseAbs().sum()}));
}

TEST_P(Sum, AddsAnyTerms) {
  for_all([&] {
    const int n = kc::draw("n", kc::gen::extent(1, 5000));
    const auto x = kc::draw("x", kc::gen::tensor<float>({n}));
    auto total = kc::empty<float>({1});

    run(sum(kOneBlock, kc::in(x), kc::out(total), n));

    const Eigen::VectorXd terms = kc::as_eigen(x).cast<double>();
    EXPECT_THAT(total, kc::AllClose(terms.sum(), {.magnitude = terms.cwiseAbs().sum()}));
  });
}

TEST(SumEverywhere, Agrees) {
  const kc::Kernel both{"sum", {"sum.cl", "sum.comp"}};
  const auto x = kc::Rng(0).uniform<float>({1000}, 0, 1);
  auto total = kc::empty<float>({1});

  EXPECT_THAT(kc::run_everywhere(both(kOneBlock, kc::in(x), kc::out(total), 1000)), kc::Agree());
}
