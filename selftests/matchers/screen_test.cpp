// A screen must never change a verdict. A mask, even one that leaves nothing out, turns it off.

#include <cfloat>

#include "selftests/matchers/support.h"
#include "selftests/support/simd_targets.h"

namespace kc {
namespace {

// Long enough for whole groups and a remainder.
constexpr std::int64_t kSize = 70;

AnyTensor ones_but(double value, std::int64_t place, DType dtype) {
  auto tensor = full<double>({kSize}, 1);
  tensor[place] = value;
  return tensor.any().cast(dtype);
}

std::vector<std::pair<double, double>> hard_pairs(DType dtype) {
  const double step = dtype == f64   ? DBL_EPSILON
                      : dtype == f32 ? FLT_EPSILON
                      : dtype == f16 ? 0x1p-10
                                     : 0x1p-7;
  const double least_normal = dtype == f64 ? DBL_MIN : dtype == f16 ? 0x1p-14 : FLT_MIN;
  const double most = dtype == f64 ? DBL_MAX : dtype == f16 ? 65504 : 0x1.FEp127;
  std::vector<std::pair<double, double>> pairs{{0.0, -0.0},
                                               {kNan, kNan},
                                               {kNan, 1},
                                               {1, kNan},
                                               {1, kInfinity},
                                               {kInfinity, 1},
                                               {most, -most},
                                               {most, kInfinity},
                                               {kInfinity, most},
                                               {kInfinity, kInfinity},
                                               {-most, least_normal},
                                               {least_normal * step, -least_normal * step}};
  for (const double base : {1.0, -2.0, least_normal, least_normal / 4}) {
    for (const double apart : {-3 * step, -step, 2 * step, 3 * step, 9 * step, 0.125, 0.25})
      pairs.emplace_back(base * (1 + apart), base);
  }
  return pairs;
}

TEST(Screen, AgreesWithMeasuring) {
  const std::vector<Tolerance> tolerances{{},
                                          {.rtol = 0.125},
                                          {.rtol = DBL_MAX, .zeros_may_pass = true},
                                          {.atol = 0.25},
                                          {.atol = 0, .signed_zeros = true},
                                          {.atol = 0, .infinities = Infinities::forbidden},
                                          {.ulps = 2},
                                          {.ulps = 2.99},
                                          {.ulps = 1e17, .zeros_may_pass = true}};
  int passes = 0;
  int failures = 0;
  on_each_simd_target([&] {
    for (const DType type : {f16, bf16, f32, f64}) {
      for (const DType expected_type : {type, f32, f64}) {
        for (std::int64_t place = 0; const auto& [value, wanted] : hard_pairs(type)) {
          place = (place + 33) % kSize;
          const AnyTensor actual = ones_but(value, place, type);
          const AnyTensor expected = ones_but(wanted, place, expected_type);
          const AnyTensor measured = actual.masked(std::vector(kSize, true));
          for (const Tolerance& tolerance : tolerances) {
            const bool verdict = is_close(measured, expected, tolerance);
            ++(verdict ? passes : failures);
            ASSERT_EQ(is_close(actual, expected, tolerance), verdict)
                << type << ' ' << value << " for " << expected_type << ' ' << wanted
                << ", tolerance " << &tolerance - tolerances.data();
          }
        }
      }
    }
  });
  EXPECT_GT(passes, 1000);
  EXPECT_GT(failures, 1000);
}

TEST(Screen, SeesEveryPlace) {
  for (std::int64_t place = 0; place < kSize; ++place) {
    EXPECT_FALSE(is_close(ones_but(2, place, f32), ones_but(1, 0, f32))) << place;
  }
}

TEST(Screen, CountsWhatItPasses) {
  const auto expected = full<float>({10'000}, 1);
  auto actual = expected;
  for (const int place : {100, 5000, 9999}) actual[place] = 2;
  const Comparison comparison = compare_close(actual.any(), expected.any(), {.outliers = 0.0003});
  EXPECT_TRUE(comparison.passed());
  EXPECT_EQ(comparison.compared, 10'000);
  EXPECT_EQ(comparison.mismatches, 3);
  EXPECT_FALSE(is_close(actual.any(), expected.any(), {.outliers = 0.00029}));
}

}  // namespace
}  // namespace kc
