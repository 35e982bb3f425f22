#include <kernelcheck/eigen.h>
#include <kernelcheck/error.h>

#include <cfloat>
#include <cmath>
#include <complex>
#include <numeric>

#include "selftests/matchers/support.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace kc {
namespace {

template <class T>
T stepped(T value, int steps) {
  for (; steps != 0; steps += steps > 0 ? -1 : 1) {
    value = std::nextafter(value, static_cast<T>(steps > 0 ? kInfinity : -kInfinity));
  }
  return value;
}

template <class T>
void expect_counted_steps() {
  using Limits = std::numeric_limits<T>;
  for (const T start : {T{1}, stepped<T>(1, -2), T{-3}, T{0}, Limits::denorm_min(), Limits::min(),
                        stepped(Limits::max(), -5)}) {
    for (const int steps : {-5, -1, 1, 5}) {
      const double ulps = std::abs(steps);
      const std::vector<T> actual{stepped(start, steps), 9};
      const std::vector<T> expected{start, 9};
      EXPECT_THAT(actual, AllClose(expected, {.ulps = ulps})) << steps;
      EXPECT_THAT(actual, Not(AllClose(expected, {.ulps = ulps - 0.01}))) << steps;
    }
  }
}

TEST(Ulps, CountStepsAcrossPowersOfTwoAndZero) {
  expect_counted_steps<float>();
  expect_counted_steps<double>();
}

TEST(Ulps, AreThoseOfTheActualsType) {
  const auto exact = Rng(1).normal<double>({1000});
  for (const DType dtype : {e4m3, e5m2, f16, bf16, f32, c64}) {
    const AnyTensor rounded = exact.any().cast(dtype);
    EXPECT_THAT(rounded, AllClose(exact, {.ulps = 0.5})) << dtype;
    EXPECT_THAT(rounded, Not(AllClose(exact, {.ulps = 0.45}))) << dtype;
  }
  EXPECT_THAT(of<int>({12}), AllOf(AllClose(10, {.ulps = 2}), Not(AllClose(10, {.ulps = 1}))));
  EXPECT_THAT(of({kInfinity}), Not(AllClose(FLT_MAX, {.ulps = 100})));
}

TEST(SpecialValues, FollowTheirRules) {
  EXPECT_THAT(of({-0.0f, 1}), AllClose({0.0, 1.0}));
  EXPECT_THAT(of({-0.0f, 1}), Not(AllClose({0.0, 1.0}, {.signed_zeros = true})));
  EXPECT_THAT(of({-0.0f, 0}), AllClose({-1e-60, 0.0}, {.signed_zeros = true}));

  EXPECT_THAT(failure(of({0, 1}), AllClose({1e-40, 1.0}, {.ulps = 2})),
              HasSubstr(".flush_subnormals"));
  EXPECT_THAT(of({0, 1}), AllClose({1e-40, 1.0}, {.ulps = 2, .flush_subnormals = true}));
  EXPECT_THAT(of({0, 1}), Not(AllClose({2e-38, 1.0}, {.ulps = 2, .flush_subnormals = true})));

  const Tolerance overflowing{.infinities = Infinities::may_overflow};
  const auto infinite = of({kInfinity}).cast<half>();
  EXPECT_THAT(failure(infinite, AllClose(7e4)), HasSubstr("f16 holds no more than 65504"));
  EXPECT_THAT(infinite, AllClose(7e4, overflowing));
  EXPECT_THAT(infinite, AllOf(Not(AllClose(6e4, overflowing)), Not(AllClose(-7e4, overflowing))));
  EXPECT_THAT(of({1e3}).cast<fp8_e4m3>(), AllClose(1e3, overflowing));
  EXPECT_THAT(of({6e4}).cast<half>(), Not(AllClose(1e30, overflowing)));
  EXPECT_THAT(infinite, Not(AllClose(infinite, {.infinities = Infinities::forbidden})));
}

TEST(AllEqual, ComparesValuesWhateverTheTypes) {
  EXPECT_THAT(of({1, -0.0f, kInfinity}), AllEqual(std::vector<double>{1, 0, kInfinity}));
  EXPECT_THAT(of({0.1}), Not(AllEqual(0.1)));
  EXPECT_THAT(of({0x1p-149}), Not(AllEqual(0)));
  EXPECT_THAT(of({-0.0f}), Not(AllEqual(0, {.signed_zeros = true})));
  EXPECT_THAT(of({kNan}), AllOf(Not(AllEqual(kNan)), AllEqual(-kNan, {.equal_nan = true})));
  constexpr std::int64_t kOdd = (std::int64_t{1} << 53) + 1;
  EXPECT_THAT(of<std::int64_t>({kOdd}), AllOf(AllEqual(kOdd), Not(AllEqual(kOdd - 1))));
  EXPECT_THAT(failure(of({stepped(1.0f, 3), 1, 1, 1, 1, 1}), AllEqual(1)),
              AllOf(HasSubstr("must be equal"), HasSubstr("in ULP"), HasSubstr("up to 10 1 #")));
}

TEST(BitwiseEqual, TellsEveryBit) {
  EXPECT_THAT(of({kNan, -0.0f, 1}), BitwiseEqual(of({kNan, -0.0f, 1})));
  EXPECT_THAT(failure(of({-0.0f}), BitwiseEqual(0.0f)),
              HasSubstr("[0] is -0 (0x80000000), expected 0 (0x00000000)"));
  EXPECT_THAT(of({kNan}), Not(BitwiseEqual(-kNan)));
  EXPECT_THAT(failure(of({1}), BitwiseEqual(1.0)), HasSubstr("are f32, but f64 was expected"));
  EXPECT_THAT(empty<float>({2}), Not(BitwiseEqual(empty<float>({2}))));
  EXPECT_THAT(of({1, 2}).masked(std::vector{true, false}), BitwiseEqual(of({1, 3})));
}

TEST(BitwiseEqual, TakesStructsLessTheirPadding) {
  struct Pair {
    char tag;
    int count;
  };
  const auto expected = zeros<Pair>({3});
  auto actual = expected;
  actual.any().data()[1] = std::byte{9};
  EXPECT_THAT(actual, BitwiseEqual(expected));
  actual[2].count = 1;
  EXPECT_THAT(failure(actual, BitwiseEqual(expected)), HasSubstr("[2, 4] is 1, expected 0"));
  EXPECT_THAT(actual.masked(std::vector{true, true, false}), BitwiseEqual(expected));
}

/// Rows of large terms that cancel in pairs, among small ones that do not.
struct CancellingSums {
  Eigen::MatrixXf terms = as_eigen(Rng(1).normal<float>({200, 300}));
  CancellingSums() {
    terms.leftCols(50) *= 1000;
    terms.rightCols(50) = -terms.leftCols(50);
  }
  template <class Accumulator>
  std::vector<float> sums() const {
    std::vector<float> sums;
    for (const auto row : terms.rowwise()) {
      sums.push_back(
          std::accumulate(row.begin(), row.end(), Accumulator(0),
                          [](Accumulator sum, float term) { return Accumulator(sum + term); }));
    }
    return sums;
  }
  Eigen::VectorXd exact() const { return terms.cast<double>().rowwise().sum(); }
};

TEST(Magnitude, BoundsTheErrorWhereTermsCancel) {
  const CancellingSums rows;
  const Tolerance by_terms{.magnitude = rows.terms.cwiseAbs().rowwise().sum()};
  EXPECT_THAT(failure(rows.sums<float>(), AllClose(rows.exact())),
              HasSubstr("looks like cancellation"));
  EXPECT_THAT(rows.sums<float>(), AllClose(rows.exact(), by_terms));
  EXPECT_THAT(failure(rows.sums<half>(), AllClose(rows.exact(), by_terms)),
              AllOf(HasSubstr("1e-05 * magnitude"), Not(HasSubstr("cancellation"))));
}

TEST(Magnitude, AppliesToEachElementOrToAll) {
  EXPECT_THAT(of({1.009, 1}), AllClose(1, {.magnitude = std::vector{1000, 1}}));
  EXPECT_THAT(of({1, 1.009}), Not(AllClose(1, {.magnitude = std::vector{1000, 1}})));
  EXPECT_THAT(1.009f,
              AllOf(AllClose(1, {.magnitude = -1000}), Not(AllClose(1, {.magnitude = 800}))));
  EXPECT_THAT(1.009f, Not(AllClose(1, {.rtol = 1e-6, .magnitude = 1000})));
  EXPECT_THAT(of({1.009, 1}), AllClose(1, {.magnitude = full<double>({}, 1000)}));
  EXPECT_THAT(1.009f, Not(AllClose(1, {.magnitude = kInfinity})));
  EXPECT_THAT([] { failure(of({1, 1}), AllClose(1, {.magnitude = std::vector{1, 2, 3}})); },
              ThrowsMessage<Error>(HasSubstr("the magnitude has the shape 3")));
}

TEST(Outliers, MayBeFarOffButNotMissing) {
  const auto expected = iota<float>({100}, 1);
  auto actual = expected;
  for (int i = 0; i < 29; ++i) actual[i] = 1e30f;
  EXPECT_THAT(actual, AllClose(expected, {.outliers = 0.29}));
  EXPECT_THAT(failure(actual, AllClose(expected, {.outliers = 0.28})),
              HasSubstr("(29%) differ, and 28 may;"));
  actual[0] = kNan;
  EXPECT_THAT(failure(actual, AllClose(expected, {.outliers = 0.5})),
              HasSubstr("only by a finite amount"));
  EXPECT_THAT([&] { failure(actual, AllClose(expected, {.outliers = 5})); },
              ThrowsMessage<Error>(HasSubstr("outliers is 5, but takes a share")));
}

TEST(LooseTolerance, FailsEvenARightAnswer) {
  const auto tiny = of({1e-6, -2e-6, -kInfinity});
  EXPECT_EQ(failure(tiny, AllClose(tiny, {.atol = 1e-5})),
            "where\nthe values match, but the tolerance is so loose that all zeros would pass, "
            "though the answer is as "
            "large as 2e-06\ntolerance: |error| <= 1e-05\nhint: tighten it or use other inputs. If "
            "the answer is meant to be lost in the tolerance, give .zeros_may_pass = true");
  for (const Tolerance& loose :
       {Tolerance{.rtol = 1}, {.ulps = 1e9}, {.magnitude = 1}, {.outliers = 0.7}}) {
    EXPECT_THAT(failure(tiny, AllClose(tiny, loose)), HasSubstr("all zeros would pass"));
  }
  EXPECT_THAT(failure(zeros<fp8_e4m3>({3}), AllClose(0.0018)), HasSubstr("all zeros would pass"));
  EXPECT_THAT(of<int>({1, 0}), Not(AllClose({1, 0}, {.atol = 1})));
  EXPECT_THAT(tiny, AllClose(tiny, {.atol = 1e-5, .zeros_may_pass = true}));
  EXPECT_THAT(tiny, AllClose(tiny, {.atol = 1.5e-6}));
}

TEST(LooseTolerance, IsFineWhereTheAnswerIsZero) {
  EXPECT_THAT(of({1e-7, 0}), AllClose(0, {.atol = 1e-5}));
  EXPECT_THAT(of({1e-7}), AllClose(1e-60, {.atol = 1e-5}));
  EXPECT_THAT(of({1e-5}), AllClose(1e-14, {.magnitude = 100}));  // The reference's own noise.
}

#ifdef __SSE__
TEST(AllEqual, SeesSubnormalsInAProgramBuiltWithFastMath) {
  constexpr unsigned kFlushes = 0x8040;
  const auto subnormal = of({1e-40f});
  const unsigned saved = _mm_getcsr();
  _mm_setcsr(saved | kFlushes);
  const bool is_zero = testing::Value(subnormal, AllEqual(0));
  const unsigned after = _mm_getcsr();
  _mm_setcsr(saved);
  EXPECT_FALSE(is_zero);
  EXPECT_EQ(after & kFlushes, kFlushes);
}
#endif

}  // namespace
}  // namespace kc
