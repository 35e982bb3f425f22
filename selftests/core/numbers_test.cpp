// Everything that needs Eigen: casts, run-time types, random tensors and maps.

#include <gmock/gmock.h>
#include <kernelcheck/eigen.h>
#include <kernelcheck/rng.h>
#include <kernelcheck/with_type.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <set>

#include "selftests/core/expect_error.h"
#include "selftests/support/simd_targets.h"

namespace kc {
namespace {

using testing::Each;
using testing::ElementsAre;

template <class To, class From>
To cast_one(From value) {
  return full({1}, value).template cast<To>()[0];
}

template <class T>
std::set<T> distinct(const Tensor<T>& tensor) {
  const std::vector<T> values = tensor.to_vector();
  return {values.begin(), values.end()};
}

/// Kolmogorov's statistic, which exceeds 1.95 for one sample in a thousand.
double distance_from(double (*cdf)(double), std::vector<double> sample) {
  std::ranges::sort(sample);
  const auto n = static_cast<double>(sample.size());
  double worst = 0;
  double below = 0;
  for (const double x : sample) worst = std::max(worst, std::abs(cdf(x) - ++below / n));
  return worst * std::sqrt(n);
}

double normal_cdf(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

template <class T>
void expect_ties_to_even() {
  for (int bits = 0; bits < std::numeric_limits<T>::max().bits; ++bits) {
    const double low = T::from_bits(bits);
    const double middle = (low + T::from_bits(bits + 1)) / 2;
    EXPECT_EQ(cast_one<T>(-low).bits, bits | 0x80);
    EXPECT_EQ(cast_one<T>(std::nextafter(middle, 0)).bits, bits);
    EXPECT_EQ(cast_one<T>(middle).bits, bits + bits % 2);
    EXPECT_EQ(cast_one<T>(std::nextafter(middle, 1e9)).bits, bits + 1);
  }
}

TEST(Cast, EightBitFloatsRoundToEvenAndSaturate) {
  expect_ties_to_even<fp8_e4m3>();
  expect_ties_to_even<fp8_e5m2>();
  EXPECT_EQ(fp8_e4m3::from_bits(1), 0x1p-9F);
  EXPECT_EQ(fp8_e5m2::from_bits(1), 0x1p-16F);
  EXPECT_EQ(std::numeric_limits<fp8_e4m3>::epsilon(), 0.125F);
  EXPECT_EQ(std::numeric_limits<fp8_e5m2>::epsilon(), 0.25F);
  EXPECT_EQ(cast_one<fp8_e4m3>(1000), 448.0F);
  EXPECT_EQ(cast_one<fp8_e5m2>(-INFINITY), -57344.0F);
  EXPECT_EQ(cast_one<fp8_e4m3>(NAN).bits, 0x7F);
  EXPECT_EQ(cast_one<float>(fp8_e5m2::from_bits(0xFC)), -INFINITY);
  EXPECT_EQ(testing::PrintToString(full({1}, fp8_e4m3(1.3))), "e4m3[1] {1.25}");
  EXPECT_EQ(testing::PrintToString(empty<fp8_e4m3>({1})), "e4m3[1] {nan}");
  EXPECT_EQ(testing::PrintToString(empty<fp8_e5m2>({1})), "e5m2[1] {nan}");
}

TEST(Rng, MakesEightBitFloats) {
  EXPECT_THAT(distinct(Rng(0).uniform<fp8_e4m3>({99}, 0.95, 1.3).cast<float>()),
              ElementsAre(1, 1.125, 1.25));
  EXPECT_THAT(distinct(Rng(0).normal<fp8_e5m2>({9}, 3, 0.01).cast<float>()), ElementsAre(3));
}

TEST(Cast, RoundsOnce) {
  EXPECT_EQ(cast_one<half>(1 + 0x1p-11), 1.0F);
  EXPECT_EQ(cast_one<half>(1 + 0x1p-11 + 0x1p-40), 1 + 0x1p-10F);
  EXPECT_EQ(cast_one<half>(1 + 0x3p-11 - 0x1p-40), 1 + 0x1p-10F);
  EXPECT_EQ(cast_one<bfloat16>((1LL << 62) + (1LL << 54) + 1), 0x1.02p62F);
  EXPECT_EQ(cast_one<bfloat16>(0x1p-133), 0x1p-133F);
  EXPECT_TRUE(std::isinf(cast_one<bfloat16>(1e300)));
  EXPECT_TRUE(std::isnan(cast_one<half>(std::nan(""))));
}

TEST(Cast, RefusesValuesThatDoNotFit) {
  EXPECT_EQ(cast_one<std::int8_t>(-128.9), -128);
  EXPECT_EQ(cast_one<std::uint8_t>(-0.9F), 0);
  EXPECT_EQ(cast_one<float>(cast_one<std::complex<double>>(3)), 3);
  EXPECT_ERROR("cannot hold the value 128 at index (0)", cast_one<std::int8_t>(128));
  EXPECT_ERROR("cannot hold", cast_one<std::int64_t>(0x1p63));
  EXPECT_ERROR("cannot hold", cast_one<std::uint64_t>(-1));
  EXPECT_ERROR("value nan", empty<float>({1}).cast<int>());
  EXPECT_ERROR("value 1+2i", cast_one<float>(std::complex(1.0, 2.0)));
  EXPECT_ERROR("only numbers", cast_one<float>(std::array{1, 2}));
}

TEST(Cast, SkipsMaskedElements) {
  auto x = empty<float>({2}).masked({false, true});
  x.fill(2.5F);
  EXPECT_THAT(x.cast<int>().to_vector(), ElementsAre(2));
}

TEST(WithType, CallsTheBodyWithTheListedType) {
  const auto name = []<class T>() { return dtype_of<T>; };
  for (const DType dtype : {f16, bf16, f32, f64}) EXPECT_EQ(with_type(dtype, name), dtype);
  EXPECT_EQ((with_type<float, int>(i32, name)), i32);
  EXPECT_ERROR("given f64, but handles only f32, f16", with_type<float, half>(f64, name));
}

TEST(Rng, DependsOnSeedNameAndCallAlone) {
  const auto draw = [](Rng rng) { return rng.uniform<double>({4}, 0, 1).to_vector(); };
  Rng small(1);
  Rng large(1);
  const auto first = small.uniform<double>({4}, 0, 1).to_vector();
  EXPECT_EQ(large.uniform<double>({1000}, 0, 1).slice(0, 0, 4).to_vector(), first);
  EXPECT_EQ(draw(small), draw(large));
  EXPECT_EQ(draw(small.stream("x")), draw(Rng(1, "x")));
  const std::set all{first,           draw(small),     draw(Rng(2)),   draw(Rng(1, "")),
                     draw({2, "xy"}), draw({1, "xy"}), draw({1, "yx"})};
  EXPECT_EQ(all.size(), 7);
}

// Saved seeds must keep their meaning, on every machine.
TEST(Rng, GivesKnownBits) {
  Rng rng(42, "x");
  EXPECT_EQ(rng.uniform<std::int64_t>({1}, 0, 1e18)[0], 892990745783045952);
  EXPECT_EQ(rng.uniform<double>({1}, -1, 3)[0], 0x1.fc00ef148d61p-1);
  EXPECT_EQ(rng.normal<double>({1}, 1, 3)[0], -0x1.0cfd63cc4a54fp+1);
}

TEST(Rng, GivesTheSameBitsOnAnyTargetAndNumberOfCores) {
  const auto draws = [](std::int64_t size) {
    Rng rng(5);
    std::vector<std::byte> bytes;
    for (const AnyTensor& tensor : {rng.uniform(f64, {size}, -3, 7), rng.normal(f64, {size}, 1, 3),
                                    rng.uniform(i64, {size}, -5, 0x1.8p62)}) {
      // The last of these lie past the middle of the larger size, where another core takes over.
      bytes.insert(bytes.end(), tensor.data(), tensor.data() + 400'000 * tensor.type.size);
    }
    return bytes;
  };
  const std::vector<std::byte> on_one_core = draws(400'000);
  on_each_simd_target([&] {
    EXPECT_EQ(std::memcmp(draws(600'001).data(), on_one_core.data(), on_one_core.size()), 0);
  });
}

TEST(Rng, IntegersReachBothBoundsExactly) {
  Rng rng(0);
  constexpr auto kMost = std::numeric_limits<std::uint64_t>::max();
  EXPECT_THAT(distinct(rng.uniform<int>({99}, -1, 1)), ElementsAre(-1, 0, 1));
  EXPECT_THAT(distinct(rng.uniform<int>({99}, -0.5, 1.5)), ElementsAre(0, 1));
  EXPECT_THAT(distinct(rng.uniform<std::uint64_t>({99}, kMost - 1, kMost)),
              ElementsAre(kMost - 1, kMost));
  EXPECT_EQ(distinct(rng.uniform<std::uint64_t>({99}, 0, kMost)).size(), 99);
  EXPECT_EQ(distinct(rng.uniform<std::int8_t>({9999}, -128, 127)).size(), 256);
}

TEST(Rng, IntegersAreUnbiased) {
  // Scaling 64 bits to this range without rejection makes half of the values multiples of 3.
  const auto values = Rng(0).uniform<std::uint64_t>({9000}, 0, (3ULL << 62) - 1).to_vector();
  const auto multiples = std::ranges::count_if(values, [](auto x) { return x % 3 == 0; });
  EXPECT_NEAR(static_cast<double>(multiples), 3000, 200);
}

TEST(Rng, FloatsStayInsideBoundsThatTheTypeLacks) {
  for (const DType dtype : {f16, bf16, f32, f64}) {
    for (const auto& [lo, hi] : {std::pair{0.1, 0.103}, {-0.303, -0.3}, {-1e-50, 1e-7}}) {
      const auto values = distinct(Tensor<double>(Rng(0).uniform(dtype, {999}, lo, hi).cast(f64)));
      EXPECT_GE(*values.begin(), lo) << dtype;
      EXPECT_LE(*values.rbegin(), hi) << dtype;
    }
  }
  constexpr double kMost = std::numeric_limits<double>::max();
  EXPECT_EQ(distinct(Rng(0).uniform<double>({99}, -kMost, kMost)).size(), 99);
  const auto z = Rng(0).uniform<std::complex<float>>({99}, 1, 2)[98];
  EXPECT_THAT((std::array{z.real(), z.imag()}), Each(testing::FloatNear(1.5, 0.5)));
  EXPECT_NE(z.real(), z.imag());
}

TEST(Rng, FollowsItsDistributions) {
  Rng rng(0);
  const auto uniform = rng.uniform<double>({20000}, -1, 3).to_vector();
  EXPECT_LT(distance_from([](double x) { return (x + 1) / 4; }, uniform), 1.95);
  const auto normal = rng.normal<double>({20000}, 5, 2).to_vector();
  EXPECT_LT(distance_from([](double x) { return normal_cdf((x - 5) / 2); }, normal), 1.95);
  EXPECT_GT(distance_from([](double x) { return normal_cdf((x - 5) / 2.2); }, normal), 1.95);
}

TEST(Rng, RefusesWhatItCannotDraw) {
  Rng rng(0);
  EXPECT_ERROR("lo <= hi", rng.uniform<float>({1}, 1, 0));
  EXPECT_ERROR("lo <= hi", rng.uniform<float>({1}, 0, std::nan("")));
  EXPECT_ERROR("0 <= lo <= hi <= 255", rng.uniform<std::uint8_t>({1}, -1, 1));
  EXPECT_ERROR("65504", rng.uniform<half>({1}, 0, 1e5));
  EXPECT_ERROR("i32 has no value", rng.uniform<int>({1}, 0.2, 0.8));
  EXPECT_ERROR("not i32", rng.normal<int>({1}));
  EXPECT_ERROR("stddev -1", rng.normal<float>({1}, 0, -1));
}

TEST(AsEigen, MapsAnyStrides) {
  const auto a = iota<float>({2, 3});
  EXPECT_THAT(from_eigen(as_eigen(a) * as_eigen(a.transpose())).to_vector(),
              ElementsAre(5, 14, 14, 50));
  EXPECT_THAT(from_eigen(2.0F * as_eigen(a.view({3}, {-2}, 5))).to_vector(), ElementsAre(10, 6, 2));
  EXPECT_EQ(as_eigen(a.view({2, 2}, {0, 1}, 4)).sum(), 18);
  EXPECT_EQ(as_eigen(full({}, 3.0F))(0, 0), 3);
  EXPECT_EQ(as_eigen(zeros<float>({0})).rows(), 0);
  EXPECT_ERROR("rank 2 at most", as_eigen(a.reshape({1, 2, 3})));
  EXPECT_ERROR("no mask", as_eigen(a.masked(std::less{})));
}

TEST(AsEigen, AssignsUnlessConst) {
  auto y = zeros<float>({2, 2});
  as_eigen(y.slice(1, 1, 2)) = as_eigen(iota<float>({2}, 1));
  EXPECT_THAT(y.to_vector(), ElementsAre(0, 1, 0, 2));
  static_assert(std::is_same_v<decltype(as_eigen(std::as_const(y)).data()), const float*>);
}

TEST(AsEigen, ExpressionsKeepATemporaryAlive) {
  std::weak_ptr<Storage> storage;
  const auto watched = [&](Tensor<float> tensor) {
    storage = tensor.any().storage;
    return tensor;
  };
  const auto doubled = 2.0F * as_eigen(watched(iota<float>({3}))).transpose().array();
  ASSERT_FALSE(storage.expired());
  EXPECT_EQ(doubled.sum(), 6);
}

TEST(FromEigen, GivesRowMajorTensors) {
  const auto matrix = from_eigen(Eigen::Array22f{{1, 2}, {3, 4}});
  EXPECT_EQ(matrix.shape(), Shape(2, 2));
  EXPECT_THAT(matrix.to_vector(), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(from_eigen(as_eigen(matrix).rowwise().sum()).shape(), Shape(2));
}

}  // namespace
}  // namespace kc
