#include <kernelcheck/eigen.h>
#include <kernelcheck/error.h>
#include <kernelcheck/result.h>

#include <Eigen/Core>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>

#include "selftests/matchers/support.h"

namespace kc {
namespace {

TEST(AllClose, DefaultToleranceFollowsTheActualsType) {
  struct Case {
    DType dtype;
    double accepted;
    double rejected;
  };
  for (const auto [dtype, accepted, rejected] :
       {Case{e4m3, 0.125, 0.25}, Case{e5m2, 0.25, 0.5}, Case{f16, 2e-3, 3e-3},
        Case{bf16, 1.6e-2, 2.4e-2}, Case{f32, 0.9e-4, 1.1e-4}, Case{c64, 0.9e-4, 1.1e-4},
        Case{f64, 0.9e-12, 1.1e-12}, Case{c128, 0.9e-12, 1.1e-12}}) {
    SCOPED_TRACE(dtype);
    EXPECT_THAT(of<double>({1 + accepted}).any().cast(dtype), AllClose(std::vector{1.0}));
    EXPECT_THAT(of<double>({1 + rejected}).any().cast(dtype), Not(AllClose(std::vector{1.0})));
  }
}

TEST(AllClose, GivesEightBitFloatsNoShareOfTheMedian) {
  const std::vector<float> expected{1, 64, 64};
  EXPECT_THAT(of<double>({0, 64, 64}).any().cast(e4m3), Not(AllClose(expected)));
  EXPECT_THAT(failure(empty<fp8_e5m2>({3}), AllClose(expected)), HasSubstr("never written"));
}

TEST(AllClose, AllowsErrorNearZeroByTheMedian) {
  const std::vector<float> expected{0, 10, -10, 1e6, 20};
  EXPECT_THAT(of({0.99e-3, 10, -10, 1e6, 20}), AllClose(expected));
  EXPECT_THAT(of({1.01e-3, 10, -10, 1e6, 20}), Not(AllClose(expected)));
}

// Some sizes are past the one from which the scale comes from a sample.
TEST(AllClose, TakesNoScaleFromMarkers) {
  for (const int size : {20, 1000, 100000}) {
    for (const double marker : {-1e4, -1e9, -3e38}) {
      for (const int every : {3, size - 2}) {
        const auto scores = Rng(1).normal<double>({size});
        const auto expected = from_function<double>(
            {size}, [&](auto i) { return i % every == 1 ? scores[i] : marker + scores[i]; });
        auto actual = expected.cast<float>();
        EXPECT_THAT(actual, AllClose(expected));
        actual[1] += 0.01f;
        EXPECT_THAT(actual, Not(AllClose(expected))) << size << ' ' << marker << ' ' << every;
      }
    }
  }
  EXPECT_THAT(of({0.01, -1e9, -1e9, -2e9}), Not(AllClose({0.0, -1e9, -1e9, -2e9})));
  EXPECT_THAT(of({0.01, 0, 1e9}), Not(AllClose({0.0, 0.0, 1e9})));
}

TEST(AllClose, TakesTheScaleOfMostlyZeroOutputsFromTheRest) {
  for (const auto& [size, threshold] : {std::pair{1000, 0.5}, {100000, 0.5}, {100000, 3.5}}) {
    const auto sums = Rng(1).normal<double>({size});
    const auto relu = [&](double error) {
      return from_function<double>({size}, [&](auto i) {
        return i == 0 ? error : std::max(sums[i] + error - threshold, 0.0);
      });
    };
    EXPECT_THAT(relu(2e-6).cast<float>(), AllClose(relu(0)));
    EXPECT_THAT(relu(2e-4).cast<float>(), Not(AllClose(relu(0))));
  }
}

TEST(AllClose, RejectsOnePercentErrorsBesideAHugeElement) {
  auto expected = Rng(1).uniform<float>({100}, -1, 1);
  auto actual = from_function<float>({100}, [&](auto i) { return 1.01 * expected[i]; });
  actual[50] = expected[50] = 1e30f;
  EXPECT_THAT(failure(actual, AllClose(expected)), HasSubstr("99 of 100"));
}

TEST(AllClose, TakesNoScaleFromHugeOrInfiniteElements) {
  EXPECT_THAT(of({1.01, 1e9}), Not(AllClose(of({1, 1e9}))));
  EXPECT_THAT(of({1.01, kInfinity, kInfinity}), Not(AllClose(of({1, kInfinity, kInfinity}))));
}

TEST(AllClose, RejectsZerosForTinyAnswersUnlessTheTypeCannotHoldThem) {
  EXPECT_THAT(zeros<float>({2}), Not(AllClose(std::vector{1e-30, 2e-30})));
  EXPECT_THAT(zeros<float>({2}), AllClose(std::vector{1e-60, 2e-60}));
  EXPECT_THAT(zeros<half>({2}), AllClose(std::vector{1e-9, 2e-9}));
  EXPECT_THAT(zeros<half>({2}), Not(AllClose(std::vector{1e-6, 2e-6})));
}

TEST(AllClose, AcceptsAnotherSummationOrderButNotAHalfPrecisionDetour) {
  Rng rng(1);
  for (const double lowest : {-1, -1, -1, 0}) {
    std::vector<float> forward;
    std::vector<float> backward;
    while (forward.size() < 100) {
      const std::vector<float> terms = rng.uniform<float>({4096}, lowest, 1).to_vector();
      forward.push_back(std::accumulate(terms.begin(), terms.end(), 0.0f));
      backward.push_back(std::accumulate(terms.rbegin(), terms.rend(), 0.0f));
    }
    ASSERT_NE(forward, backward);
    EXPECT_THAT(forward, AllClose(backward));
    EXPECT_THAT(of(forward).cast<half>().cast<float>(), Not(AllClose(backward)));
  }
}

// The verdict takes shortcuts around the median, which must never change it.
TEST(AllClose, AgreesWithTheFormula) {
  std::mt19937 engine(2);
  std::uniform_real_distribution<double> uniform(-1, 1);
  int passes = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> expected(20 + trial % 8);
    std::vector<double> sorted;
    std::vector<float> actual;
    for (double& value : expected) {
      value = uniform(engine);
      sorted.push_back(std::abs(value));
      actual.push_back(static_cast<float>(value + 7e-5 * uniform(engine)));
    }
    std::ranges::sort(sorted);
    const double median = sorted[(sorted.size() - 1) / 2];
    int wrong = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      wrong += std::abs(actual[i] - expected[i]) > 1e-4 * (std::abs(expected[i]) + median) ? 1 : 0;
    }
    ASSERT_EQ(compare_close(of(actual).any(), of(expected).any()).mismatches, wrong) << trial;
    passes += wrong == 0 ? 1 : 0;
  }
  EXPECT_THAT(passes, AllOf(testing::Gt(200), testing::Lt(800)));
}

TEST(AllClose, ABoundThatIsNotGivenIsZero) {
  const std::vector<float> expected{0, 100, 100};
  EXPECT_THAT(of({0, 101, 100}), AllClose(expected, {.rtol = 0.02}));
  EXPECT_THAT(of({1e-9, 100, 100}), Not(AllClose(expected, {.rtol = 0.02})));
  EXPECT_THAT(of({1e-3, 100, 100}), AllClose(expected, {.atol = 2e-3}));
  EXPECT_THAT(of({0, 100.005, 100}), Not(AllClose(expected, {.atol = 2e-3})));
  EXPECT_THAT(of({1, 102.5, 100}), AllClose(expected, {.rtol = 0.02, .atol = 1}));
  EXPECT_THAT(of({1, 103.5, 100}), Not(AllClose(expected, {.rtol = 0.02, .atol = 1})));
}

TEST(AllClose, RefusesAMeaninglessTolerance) {
  EXPECT_THAT([] { failure(of({1}), AllClose(of({1}), {.rtol = -1})); },
              ThrowsMessage<Error>(HasSubstr("rtol is -1")));
  EXPECT_THAT([] { failure(of({1}), AllClose(of({1}), {.atol = kNan})); },
              ThrowsMessage<Error>(HasSubstr("atol is nan")));
}

TEST(AllClose, IntegersAreExact) {
  constexpr std::int64_t kLarge = std::int64_t{1} << 62;
  EXPECT_THAT(of<std::int64_t>({kLarge + 1}), AllClose(std::vector<std::uint64_t>{kLarge + 1}));
  EXPECT_THAT(failure(of<std::int64_t>({kLarge + 1}), AllClose(std::vector{kLarge})),
              HasSubstr("is 4611686018427387905, expected 4611686018427387904: off by 1"));
  EXPECT_THAT(of<std::int64_t>({kLarge + 1}), Not(AllClose(std::vector{0x1p62})));
  EXPECT_THAT(of<std::int64_t>({-1}), Not(AllClose(std::vector{~std::uint64_t{0}})));
  EXPECT_THAT(of<int>({1000000}), Not(AllClose(std::vector{1000001})));
  EXPECT_THAT(of<int>({1}), Not(AllClose(std::vector{1.5})));
  EXPECT_THAT(of<std::uint8_t>({4}), AllClose(std::vector{5}, {.atol = 1}));
}

TEST(AllClose, NanPassesOnlyOnRequest) {
  EXPECT_THAT(of({kNan}), Not(AllClose(of({kNan}))));
  EXPECT_THAT(of({kNan}), AllClose(of({kNan}), {.equal_nan = true}));
  EXPECT_THAT(of({kNan}), Not(AllClose(of({1}), {.atol = 1e300, .equal_nan = true})));
  EXPECT_THAT(of({1}), Not(AllClose(of({kNan}), {.atol = 1e300, .equal_nan = true})));
}

TEST(AllClose, InfinitiesMustMatch) {
  EXPECT_THAT(of({kInfinity, -kInfinity, -0.0f}), AllClose(of({kInfinity, -kInfinity, 0})));
  EXPECT_THAT(of({-kInfinity}), Not(AllClose(of({kInfinity}))));
  EXPECT_THAT(of({3e38}), Not(AllClose(of({kInfinity}), {.rtol = 1})));
  EXPECT_THAT(of({kInfinity}), Not(AllClose(of({3e38}), {.rtol = 1e300})));
}

TEST(AllClose, PoisonNeverPasses) {
  for (const DType dtype : {f16, bf16, f32, f64, c64, c128, i8, u16, i32, u64}) {
    const AnyTensor unset = AnyTensor::empty(ElementType::of(dtype), {4});
    EXPECT_THAT(failure(unset, AllClose(unset, {.atol = 1e300, .equal_nan = true})),
                AllOf(HasSubstr("4 of 4"), HasSubstr("[0] is unset"), HasSubstr("kc::empty")))
        << dtype;
  }
  EXPECT_THAT(empty<float>({1}), Not(AllClose(of({kNan}), {.equal_nan = true})));
  EXPECT_THAT(of<std::uint8_t>({0xA5, 0xA5, 0xA5, 0xA5}), AllClose(std::vector(4, 0xA5)));
}

TEST(AllClose, ComplexErrorIsADistance) {
  using Complex = std::complex<float>;
  EXPECT_THAT(of<Complex>({{100, 0.01}}), AllClose(std::vector{100.0}));
  EXPECT_THAT(of<Complex>({{3, -4}}), Not(AllClose(std::vector<Complex>{{3, 4}})));
  EXPECT_THAT(of({3}), Not(AllClose(std::vector<Complex>{{3, 4}})));
  EXPECT_THAT(of<Complex>({{kInfinity, 1}}), Not(AllClose(std::vector<Complex>{{kInfinity, 2}})));
}

TEST(AllClose, RefusesStructs) {
  struct Point {
    float x, y, z;
  };
  EXPECT_THAT([] { failure(zeros<Point>({2}), AllClose(zeros<Point>({2}))); },
              ThrowsMessage<Error>(HasSubstr("cannot compare 12-byte struct elements")));
}

TEST(AllClose, ShapesMustMatch) {
  EXPECT_THAT(failure(zeros<float>({2, 3}), AllClose(zeros<float>({3, 2}))),
              HasSubstr("the shape is 2x3, but 3x2 was expected; reshape or transpose one side"));
  EXPECT_THAT(zeros<float>({2, 3}), Not(AllClose(std::vector<float>(6))));
  EXPECT_THAT(zeros<float>({3}), Not(AllClose(zeros<float>({3, 1}))));
  EXPECT_THAT(zeros<float>({0}), Not(AllClose(zeros<float>({1}))));
  EXPECT_THAT(zeros<float>({0}), AllClose(std::vector<float>()));
}

TEST(AllClose, RespectsViewsAndMasks) {
  const Tensor<float> matrix({2, 3}, {1, 2, 3, 4, 5, kNan});
  EXPECT_THAT(matrix.slice(1, 0, 2).transpose(), AllClose(Tensor<float>({2, 2}, {1, 4, 2, 5})));
  EXPECT_THAT(matrix.reshape({6}).slice(0, 2, 4), AllClose(std::vector{3, 4}));
  EXPECT_THAT(of({1, 3, 5}), AllClose(matrix.reshape({6}).slice(0, 0, 6, 2)));

  const AnyTensor masked = matrix.any().masked({true, false, true, true, true, false});
  EXPECT_THAT(masked, AllClose(Tensor<float>({2, 3}, {1, 0, 3, 4, 5, 0})));
  EXPECT_THAT(matrix, AllClose(masked));
  EXPECT_THAT(failure(masked, AllClose(zeros<float>({2, 3}))), HasSubstr("4 of 4 elements"));
  EXPECT_THAT(failure(matrix.any().masked(std::vector(6, false)), AllClose(matrix)),
              HasSubstr("nothing was compared"));
}

TEST(AllClose, TakesEigenExpressions) {
  const Eigen::MatrixXd matrix{{1, 2}, {3, 4}};
  const Eigen::Vector2d vector{1, 1};
  EXPECT_THAT(Tensor<float>({2, 2}, {7, 10, 15, 22}), AllClose(matrix * matrix));
  EXPECT_THAT(Tensor<float>({2, 2}, {1, 9, 4, 16}), AllClose(matrix.transpose().array().square()));
  EXPECT_THAT(Tensor<float>({2, 2}, {1, 0, 3, 4}), AllClose(matrix.triangularView<Eigen::Lower>()));
  EXPECT_THAT(of({3, 7}), AllClose(matrix * vector));
  EXPECT_THAT(Tensor<float>({2, 1}, {1, 1}), AllClose(vector.cast<long double>()));
  EXPECT_THAT(of({2}).reshape({}), AllClose(vector.transpose() * vector));
  EXPECT_THAT(of({1, 2, 3, 4}), Not(AllClose(matrix)));
}

TEST(AllClose, TakesExpressionsOfOneColumn) {
  const auto x = of({1.0f, 9.0f, 2.0f, 9.0f});
  const auto column = as_eigen(x.slice(0, 0, 4, 2));
  EXPECT_THAT(of({2.0f, 4.0f}), AllClose(2.0f * column));
  EXPECT_THAT(of({2.0f, 5.0f}), Not(AllClose(2.0f * column)));
  EXPECT_THAT(of({1.0f, 4.0f}), AllClose(column.array().square()));
  EXPECT_THAT(of({6.0f, 12.0f}), AllClose(column * column.transpose() * column + column));
}

TEST(AllClose, KeepsItsOwnCopyOfTheExpectedValues) {
  std::vector<float> values{1, 2};
  Tensor<float> tensor = of(values);
  const testing::Matcher<const Tensor<float>&> from_span = AllClose(std::span(values));
  const auto from_tensor = AllClose(tensor);
  values[0] = tensor[0] = 9;
  EXPECT_THAT(of({1, 2}), AllOf(from_span, from_tensor));
  EXPECT_THAT(tensor, Not(from_tensor));
}

TEST(AllClose, SeesTheExpectedValuesAsTheyWereBeforeALaunchInTheSameStatement) {
  Tensor<float> y = of({1, 2});
  const auto launch = [&] {
    write_back({.buffers = {{y.any().storage->clone(), y.any().storage}}},
               {.outputs = {{.tensor = of({7, 8}).any()}}});
    return y;
  };
  EXPECT_THAT(launch(), Not(AllClose(y)));
  EXPECT_THAT(y, AllEqual({7, 8}));
}

TEST(AllClose, TakesAnyValuesOnEitherSide) {
  const std::vector<float> values{1, 2};
  EXPECT_THAT(values, AllClose(of({1, 2})));
  EXPECT_THAT(std::span(values), AllClose({1, 2}));
  EXPECT_THAT(Eigen::Vector2d(1, 2), AllOf(AllClose(values), Not(AllClose({1, 3}))));
  EXPECT_THAT(of({3, 3}), AllOf(AllClose(3), Not(AllClose(3.5))));
  EXPECT_THAT(3.0f, AllOf(AllClose(3.0001), AllClose(of({3})), Not(AllClose(of({3, 3})))));
}

TEST(AllClose, FindsOneWrongElementAnywhereInALargeTensor) {
  const auto expected = Rng(1).uniform<float>({(1 << 20) + 77}, 1, 2);
  auto actual = expected;
  EXPECT_EQ(compare_close(actual.any(), expected.any()).compared, expected.size());
  for (const int at : {0, 255, 256, (1 << 19) + 255, (1 << 19) + 256, (1 << 20) + 76}) {
    actual[at] += 1;
    EXPECT_THAT(failure(actual, AllClose(expected)), HasSubstr("[" + std::to_string(at) + "] is"));
    actual[at] = expected[at];
  }
}

TEST(AllClose, JudgesAGroupOfFarSmallerValuesByItsOwnScale) {
  const auto values = Rng(1).normal<double>({1000});
  const auto with_rest_times = [&](double factor) {
    return from_function<double>({1000},
                                 [&](auto i) { return values[i] * (i % 5 < 3 ? 1e9 : factor); });
  };
  EXPECT_THAT(with_rest_times(1).cast<float>(), AllClose(with_rest_times(1)));
  EXPECT_THAT(with_rest_times(1.01).cast<float>(), Not(AllClose(with_rest_times(1))));
  EXPECT_THAT(with_rest_times(100).cast<float>(),
              AllClose(with_rest_times(1e-7)));  // Both are noise.
}

TEST(AllClose, SeesASmallExpectedTensorAsItWasBeforeTheRestOfTheStatement) {
  Tensor<float> x = of({1, 2});
  const auto changed = [&]() -> Tensor<float>& { return x[0] = 5, x; };
  EXPECT_THAT(changed(), Not(AllEqual(x)));
}

TEST(AllClose, KeepsWhatItCanOfLongDoubles) {
  constexpr std::int64_t kOdd = (std::int64_t{1} << 53) + 1;
  const std::vector<long double> odd{kOdd};
  EXPECT_THAT(of<std::int64_t>({kOdd}), AllEqual(odd));
  EXPECT_THAT(of<std::int64_t>({kOdd - 1}), Not(AllEqual(odd)));
  EXPECT_THAT(of({0.1, 1}), AllOf(AllClose(std::vector{0.1L, 1.0L}), AllClose({0.1, 1})));
  EXPECT_THAT([] { AllClose(1e400L); }, ThrowsMessage<Error>(HasSubstr("does not fit in f64")));
}

}  // namespace
}  // namespace kc
