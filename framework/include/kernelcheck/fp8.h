#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>

namespace kc {

/// An 8-bit float, for storage: arithmetic on it is done in `float`.
template <int MantissaBits>
struct Float8 {
  Float8() = default;
  /// Rounds to nearest even. Like CUDA's types it saturates, so infinity gives the largest number.
  explicit Float8(double value);
  operator float() const;

  static constexpr Float8 from_bits(std::uint8_t pattern) {
    Float8 number{};
    number.bits = pattern;
    return number;
  }

  std::uint8_t bits;
};

/// Up to 448, with no infinity.
using fp8_e4m3 = Float8<3>;
/// Up to 57344.
using fp8_e5m2 = Float8<2>;

std::ostream& operator<<(std::ostream& stream, fp8_e4m3 number);
std::ostream& operator<<(std::ostream& stream, fp8_e5m2 number);

}  // namespace kc

template <int MantissaBits>
struct std::numeric_limits<kc::Float8<MantissaBits>> {
  using Number = kc::Float8<MantissaBits>;

  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool has_infinity = MantissaBits == 2;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int digits = MantissaBits + 1;

  static constexpr Number denorm_min() { return Number::from_bits(1); }
  static constexpr Number min() { return Number::from_bits(1 << MantissaBits); }
  static constexpr Number max() { return Number::from_bits(has_infinity ? 0x7B : 0x7E); }
  static constexpr Number lowest() { return Number::from_bits(max().bits | 0x80); }
  static constexpr Number epsilon() { return Number::from_bits(has_infinity ? 0x34 : 0x20); }
  static constexpr Number infinity() { return Number::from_bits(has_infinity ? 0x7C : 0); }
  static constexpr Number quiet_NaN() { return Number::from_bits(0x7F); }
};
