#pragma once

#include "backends/cpu/instructions/scalars.h"

namespace kc::cpu {

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<U64>(1023 + exponent) << 52);
}

/// A 16-bit format laid out as IEEE 754's. Eigen's conversions round only to nearest, round a
/// double twice, and branch.
template <int ExponentBits>
struct SmallFloat {
  static constexpr int kMantissaBits = 15 - ExponentBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr U32 kInfinity = ((1U << ExponentBits) - 1) << kMantissaBits;
  static constexpr U16 kNan = 0x7FFF;
  static constexpr double kMinNormal = power_of_two(1 - kBias);
  static constexpr double kMax = power_of_two(kBias + 1) - power_of_two(kBias - kMantissaBits);

  /// Exact.
  static constexpr float widen(U16 bits) {
    if constexpr (ExponentBits == 8) {
      return std::bit_cast<float>(U32{bits} << 16);
    } else {
      const U32 magnitude = bits & 0x7FFFU;
      const U32 normal = (magnitude << (23 - kMantissaBits)) + (U32{127 - kBias} << 23);
      const float subnormal = static_cast<float>(static_cast<S32>(magnitude)) *
                              static_cast<float>(power_of_two(1 - kBias - kMantissaBits));
      const U32 wide = magnitude >= kInfinity            ? normal | 0x7F800000
                       : magnitude >> kMantissaBits != 0 ? normal
                                                         : std::bit_cast<U32>(subnormal);
      return std::bit_cast<float>(wide | (U32{bits} & 0x8000) << 16);
    }
  }

  /// Rounds once, by the host's rounding mode: the host's own additions do the rounding.
  static constexpr U16 narrow(double value) {
    const double size = std::fabs(value);
    const double clamped = size < kMinNormal ? kMinNormal : size > kMax ? kMax : size;
    const U64 exponent = std::bit_cast<U64>(clamped) & 0x7FF0000000000000;
    const double shifter =
        std::copysign(std::bit_cast<double>(exponent + (U64{52 - kMantissaBits} << 52)), value);
    const double rounded = std::fabs((value + shifter) - shifter);

    // The same holds for overflow, which gives the largest number when rounding toward zero.
    const bool overflows = std::isinf(std::copysign(rounded, value) * power_of_two(1023 - kBias));
    const auto normal = static_cast<U32>(
        (std::bit_cast<U64>(rounded > kMax ? kMax : rounded) >> (52 - kMantissaBits)) -
        (U64{1023 - kBias} << kMantissaBits));
    const auto subnormal = static_cast<U32>(static_cast<S32>(
        (rounded < kMinNormal ? rounded : 0) * power_of_two(kBias - 1 + kMantissaBits)));
    const U32 magnitude = overflows ? kInfinity : rounded < kMinNormal ? subnormal : normal;
    const U32 sign = static_cast<U32>(std::bit_cast<U64>(value) >> 48) & 0x8000;
    return static_cast<U16>(std::isnan(value) ? kNan : magnitude | sign);
  }
};

using F16 = SmallFloat<5>;
using BF16 = SmallFloat<8>;

/// `a + b`, rounded to odd, so that narrowing it afterwards rounds as if from the exact sum.
constexpr double sum_to_narrow(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  const U64 bits = std::bit_cast<U64>(sum);
  const U64 toward_zero = bits - ((bits ^ std::bit_cast<U64>(error)) >> 63);
  return std::bit_cast<double>(error < 0 || error > 0 ? toward_zero | 1 : bits);
}

template <class Format>
constexpr U16 add_small(U16 a, U16 b) {
  return Format::narrow(double{Format::widen(a)} + Format::widen(b));
}

/// The `x2` form of a function on 16-bit values.
template <auto Function, std::same_as<U32>... Pairs>
constexpr U32 both_halves(Pairs... pairs) {
  return U32{Function(static_cast<U16>(pairs)...)} | U32{Function(static_cast<U16>(pairs >> 16)...)}
                                                         << 16;
}

}  // namespace kc::cpu
