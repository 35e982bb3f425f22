#pragma once

#include <numbers>

#include "backends/cpu/instructions/small_floats.h"

/// For the `.approx` instructions. These are well inside PTX's error bounds, but do not give
/// the hardware's bits. Unlike the C library's, they vectorise.
namespace kc::cpu {

constexpr double power_of_two_near(double x) {
  constexpr double kShifter = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  const double clamped = x < -200 ? -200 : x > 200 ? 200 : x;
  const double shifted = clamped + kShifter;
  const double t = (clamped - (shifted - kShifter)) * 0.6931471805599453;
  double series = 1.0 / 362880;
  for (const double factorial : {40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0}) {
    series = series * t + 1 / factorial;
  }
  const auto scale = std::bit_cast<double>((std::bit_cast<U64>(shifted) + 1023) << 52);
  return series * scale;
}

constexpr float approximate_exp2(float x) {
  return canonical(static_cast<float>(power_of_two_near(x)));
}

inline float approximate_tanh(float x) {
  const double grown = power_of_two_near(x * 2.8853900817779268);
  return canonical(std::fabs(x) < 0x1p-12F ? x : static_cast<float>((grown - 1) / (grown + 1)));
}

/// The sine of `x` plus `quarters` quarter turns.
inline float sine_after(float x, double quarters) {
  // 2/pi in pieces of 28 bits, whose products with a float are exact.
  constexpr double kPieces[] = {0x1.45f306cp-1,   0x1.c9c882ap-29, 0x1.4fe13a8p-59, 0x1.f47d4dp-86,
                                0x1.bb81b6cp-113, 0x1.4acc9ep-143, 0x1.0e4107cp-170};
  double rest = 0;  // In quarter turns too.
#pragma GCC unroll 7
  for (const double piece : kPieces) {
    const double product = x * piece;
    rest += product - 4 * std::nearbyint(product / 4);
    quarters += std::nearbyint(rest);
    rest -= std::nearbyint(rest);
  }
  quarters -= 4 * std::nearbyint(quarters / 4);
  const double folded = std::fabs(quarters) == 1 ? quarters * (1 - std::fabs(rest))
                        : quarters == 0          ? rest
                                                 : -rest;
  const double t = folded * (std::numbers::pi / 2);
  double series = 1;
  for (const double odd : {15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0})
    series = 1 - series * (t * t) * (1 / (odd * (odd - 1)));
  return canonical(static_cast<float>(series * t));
}

inline float approximate_sine(float x) { return x == 0 ? x : sine_after(x, 0); }
inline float approximate_cosine(float x) { return sine_after(x, 1); }

constexpr float approximate_log2(float x) {
  // x = m * 2^e, with m between the square roots of 1/2 and 2.
  const U64 bits = std::bit_cast<U64>(double{x});
  const S32 exponent = static_cast<S32>((bits - 0x3FE6A09E667F3BCD) >> 32) >> 20;
  const auto m = std::bit_cast<double>(bits - (static_cast<U64>(exponent) << 52));
  const double s = (m - 1) / (m + 1);
  double series = 1.0 / 11;
  for (const double odd : {9.0, 7.0, 5.0, 3.0, 1.0}) series = series * (s * s) + 1 / odd;
  const auto result = static_cast<float>(exponent + series * s * 2.8853900817779268);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float special = x == 0 ? -kInfinity : x > 0 ? kInfinity : std::bit_cast<float>(0x7FFFFFFF);
  return x > 0 && x < kInfinity ? result : special;
}

}  // namespace kc::cpu
