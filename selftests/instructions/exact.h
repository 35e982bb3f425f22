#pragma once

#include <span>

#include "selftests/instructions/types.h"

/// Exact arithmetic, rounded once. The host's floating-point unit rounds nothing here.
namespace kc::isa {

enum class Rounding { nearest_even, nearest_away, toward_zero, down, up };

/// Where a result goes.
struct Target {
  Type type;
  Rounding rounding = Rounding::nearest_even;
};

struct Product {
  double left = 0;
  double right = 1;
};

// Each gives the bits that IEEE 754 prescribes, and the canonical NaN for any NaN.

Bits round_real(double value, const Target& target);
Bits round_integer(Int value, const Target& target);
Bits round_sum(std::span<const Product> terms, const Target& target);
Bits round_quotient(double dividend, double divisor, const Target& target);
Bits round_root(double value, const Target& target);

/// Keeps the sign of a zero result.
double round_to_whole(double value, Rounding rounding);

}  // namespace kc::isa
