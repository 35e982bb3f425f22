#pragma once

#include <cstdint>
#include <string_view>

namespace kc::isa {

using Bits = std::uint64_t;
/// Holds a value of any of PTX's integer types.
__extension__ using Int = __int128;

/// The lowest `count` bits, up to 64.
constexpr Bits low_bits(int count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

/// The type of one element, such as each half of an `f16x2`.
struct Type {
  int bits = 0;
  bool is_signed = false;
  int exponent_bits = 0;  ///< Zero in an integer type.
  int fraction_bits = 0;
  bool has_infinity = true;

  bool is_float() const { return exponent_bits != 0; }
  Bits mask() const { return low_bits(bits); }
  Bits sign() const { return Bits{1} << (bits - 1); }

  /// Of the lowest `bits` bits of `code`.
  Int integer(Bits code) const;
  Int clamp(Int value) const;

  /// The unused low bits of `tf32`.
  int padding() const { return bits - 1 - exponent_bits - fraction_bits; }
  int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  Bits min_normal() const { return Bits{1} << (fraction_bits + padding()); }
  Bits max_finite() const;
  /// The code after `max_finite`, which in `e4m3` is a NaN.
  Bits infinity() const { return max_finite() + (Bits{1} << padding()); }
  Bits canonical_nan() const { return low_bits(bits - 1); }
  /// Exact, since a double holds every value of every format.
  double real(Bits code) const;
  /// A subnormal becomes the zero of its sign.
  Bits flush(Bits code) const { return (code & ~sign()) < min_normal() ? code & sign() : code; }
};

/// By a name such as "s8", "bf16" or "pred". With no bits, if it names no type.
Type type_named(std::string_view name);

}  // namespace kc::isa
