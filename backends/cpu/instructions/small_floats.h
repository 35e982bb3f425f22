#pragma once

#include "backends/cpu/instructions/scalars.h"

namespace kc::cpu {

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<U64>(1023 + exponent) << 52);
}

/// A format laid out as IEEE 754's. Without infinities, only the last code of the top exponent is
/// special. Eigen's conversions round only to nearest, round a double twice, and branch.
template <int ExponentBits, int MantissaBits, bool HasInfinity = true>
struct SmallFloat {
  static constexpr int kWidth = 1 + ExponentBits + MantissaBits;
  using Bits = std::conditional_t<kWidth <= 16, U16, U32>;

  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int kMaxExponent = HasInfinity ? kBias : kBias + 1;
  static constexpr U32 kSign = 1U << (kWidth - 1);
  static constexpr U32 kNan = kSign - 1;
  static constexpr U32 kOverflow = HasInfinity ? kNan >> MantissaBits << MantissaBits : kNan;
  static constexpr double kMinNormal = power_of_two(1 - kBias);
  static constexpr double kMax = power_of_two(kMaxExponent + 1) -
                                 power_of_two(kMaxExponent - MantissaBits + (HasInfinity ? 0 : 1));

  /// Exact.
  static constexpr float widen(Bits bits) {
    if constexpr (ExponentBits == 8) {
      return std::bit_cast<float>(U32{bits} << (32 - kWidth));
    } else {
      const U32 magnitude = bits & kNan;
      const U32 normal = (magnitude << (23 - MantissaBits)) + (U32{127 - kBias} << 23);
      const float subnormal = static_cast<float>(static_cast<S32>(magnitude)) *
                              static_cast<float>(power_of_two(1 - kBias - MantissaBits));
      const U32 wide = magnitude >= kOverflow           ? normal | 0x7F800000
                       : magnitude >> MantissaBits != 0 ? normal
                                                        : std::bit_cast<U32>(subnormal);
      return std::bit_cast<float>(wide | (bits & kSign) << (32 - kWidth));
    }
  }

  /// Rounds once, by the host's rounding mode: the host's own additions do the rounding.
  static constexpr Bits narrow(double value) {
    const double size = std::fabs(value);
    const double clamped = size < kMinNormal ? kMinNormal : size > kMax ? kMax : size;
    const U64 exponent = std::bit_cast<U64>(clamped) & 0x7FF0000000000000;
    const double shifter =
        std::copysign(std::bit_cast<double>(exponent + (U64{52 - MantissaBits} << 52)), value);
    const double rounded = std::fabs((value + shifter) - shifter);

    // The same holds for overflow, which gives the largest number when rounding toward zero.
    const bool overflows =
        std::isinf(std::copysign(rounded, value) * power_of_two(1023 - kMaxExponent));
    const auto normal = static_cast<U32>(
        (std::bit_cast<U64>(rounded > kMax ? kMax : rounded) >> (52 - MantissaBits)) -
        (U64{1023 - kBias} << MantissaBits));
    const auto subnormal = static_cast<U32>(static_cast<S32>(
        (rounded < kMinNormal ? rounded : 0) * power_of_two(kBias - 1 + MantissaBits)));
    const U32 magnitude = overflows ? kOverflow : rounded < kMinNormal ? subnormal : normal;
    const U32 sign = static_cast<U32>(std::bit_cast<U64>(value) >> (64 - kWidth)) & kSign;
    return static_cast<Bits>(std::isnan(value) ? kNan : magnitude | sign);
  }
};

using F16 = SmallFloat<5, 10>;
using BF16 = SmallFloat<8, 7>;
using TF32 = SmallFloat<8, 10>;  ///< In a register, it takes the top bits of an f32.
using E5M2 = SmallFloat<5, 2>;
using E4M3 = SmallFloat<4, 3, false>;

inline constexpr int kTf32Shift = 32 - TF32::kWidth;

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
