#include "framework/core/random_values.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/core/random_values.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kc::random_values::HWY_NAMESPACE {
namespace {

constexpr std::uint64_t kFractionBits = (std::uint64_t{1} << 52) - 1;

/// In [1, 2), from the low 52 bits.
double one_to_two(std::uint64_t bits) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | (bits & kFractionBits));
}

// The C library's log and sin differ in their last bits between versions; these series do not.

double portable_log(double x) {
  // x = m * 2^exponent with m within a factor of sqrt(2) of 1, and log(m) = 2 atanh(s).
  constexpr auto kLeast = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const std::uint64_t above = std::bit_cast<std::uint64_t>(x) - kLeast;
  const std::int32_t exponent = static_cast<std::int32_t>(above >> 32) >> 20;
  const auto m = std::bit_cast<double>((above & kFractionBits) + kLeast);
  const double s = (m - 1) / (m + 1);
  double series = 0;
  for (int n = 17; n >= 1; n -= 2) series = series * (s * s) + 1.0 / n;
  return 2 * s * series + exponent * std::numbers::ln2;
}

/// For |x| <= pi/4.
double portable_sin(double x) {
  double series = 1;
  for (int n = 14; n >= 2; n -= 2) series = 1 - series * (x * x * (1.0 / (n * (n + 1))));
  return x * series;
}

Words words(std::uint64_t key, std::uint64_t first) {
  Words block;
  // AVX2 has no 64-bit multiplication, so each one saved is many instructions.
  std::uint64_t state = key + first * kStride;
  for (std::uint64_t& bits : block) bits = output_at(state += kStride);
  return block;
}

double between(std::uint64_t bits, double lo, double hi) {
  const double u = one_to_two(bits) - 1;
  // hi - lo could overflow.
  return std::min(std::max(lo * (1 - u) + hi * u, lo), hi);
}

Block uniform_block(const Words& bits, double lo, double hi) {
  Block block;
  for (std::size_t i = 0; i < kBlock; ++i) block[i] = between(bits[i], lo, hi);
  return block;
}

/// Box and Muller's transform, with the angle drawn from a quarter turn and then reflected.
Block normal_block(const Words& bits, double mean, double stddev) {
  constexpr std::size_t kPairs = kBlock / 2;
  Block block;
  // In one loop, the chain of dependent operations would be too long to overlap with the next.
  for (std::size_t i = 0; i < kPairs; ++i) block[i] = portable_log(2 - one_to_two(bits[i]));
  for (std::size_t i = kPairs; i < kBlock; ++i) {
    block[i] = portable_sin((one_to_two(bits[i]) - 1.5) * (std::numbers::pi / 2));
  }
  for (std::size_t i = 0; i < kPairs; ++i) {
    const std::uint64_t turn = bits[kPairs + i];
    const double length = std::sqrt(-2 * block[i]);
    const auto radius =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(length) ^ (turn >> 63 << 63));
    const double sine = block[kPairs + i];
    const auto x = std::bit_cast<std::uint64_t>(radius * std::sqrt(1 - sine * sine));
    const auto y = std::bit_cast<std::uint64_t>(radius * sine);
    const std::uint64_t swap = (x ^ y) & -((turn >> 62) & 1);
    block[i] = mean + stddev * std::bit_cast<double>(x ^ swap);
    block[kPairs + i] = mean + stddev * std::bit_cast<double>(y ^ swap);
  }
  return block;
}

}  // namespace
}  // namespace kc::random_values::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::random_values {

HWY_EXPORT(words);
HWY_EXPORT(uniform_block);
HWY_EXPORT(normal_block);

Words words(std::uint64_t key, std::uint64_t first) {
  return HWY_DYNAMIC_DISPATCH(words)(key, first);
}

double between(std::uint64_t bits, double lo, double hi) {
  return HWY_STATIC_DISPATCH(between)(bits, lo, hi);
}

Block uniform_block(const Words& bits, double lo, double hi) {
  return HWY_DYNAMIC_DISPATCH(uniform_block)(bits, lo, hi);
}

Block normal_block(const Words& bits, double mean, double stddev) {
  return HWY_DYNAMIC_DISPATCH(normal_block)(bits, mean, stddev);
}

}  // namespace kc::random_values
#endif
