#pragma once

#include <string>

#include "selftests/instructions/types.h"

namespace kc::isa {

/// What the ISA allows one element of a result to be.
struct Expected {
  enum class Leeway : std::uint8_t { none, any_nan, range, anything };

  Bits bits = 0;  ///< The answer, or the most accurate of those allowed.
  Leeway leeway = Leeway::none;
  double low = 0;  ///< The ends of a range, inclusive.
  double high = 0;

  /// Wraps to the result's width.
  Expected(Int value) : bits(static_cast<Bits>(value)) {}

  bool is_open() const { return leeway != Leeway::none; }
  bool allows(Bits answer, const Type& type) const;
  std::string describe(const Type& type) const;
};

Expected any_nan(const Type& type);
Expected between(double low, double high, Bits best);
Expected anything(Bits best);
inline Expected either_zero() { return between(0, 0, 0); }

/// Such as "0x3c00 (1)".
std::string describe(Bits code, const Type& type);

}  // namespace kc::isa
