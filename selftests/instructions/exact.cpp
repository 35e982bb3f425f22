#include "selftests/instructions/exact.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace kc::isa {
namespace {

namespace mp = boost::multiprecision;
using Big = mp::number<mp::cpp_int_backend<256>, mp::et_off>;

// significand * 2^exponent
struct Dyadic {
  Big significand;
  int exponent = 0;
};

// More than any format keeps of a quotient or a root.
constexpr int kExtraBits = 128;

Dyadic dyadic(double finite) {
  int exponent = 0;
  const double fraction = std::frexp(finite, &exponent);
  return {static_cast<std::int64_t>(fraction * 0x1p53), exponent - 53};
}

bool points_away_from_zero(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// The magnitude of `value`, as a whole number of 2^unit. This is the only place that rounds.
Bits count_units(const Dyadic& value, int unit, Rounding rounding) {
  const Big magnitude = abs(value.significand);
  const int dropped = unit - value.exponent;
  if (dropped <= 0) return static_cast<Bits>(magnitude << -dropped);

  const Big kept = magnitude >> dropped;
  const Big rest = magnitude - (kept << dropped);
  const Big half = Big(1) << (dropped - 1);
  const auto units = static_cast<Bits>(kept);
  bool grows = rest != 0 && points_away_from_zero(rounding, value.significand < 0);
  if (rounding == Rounding::nearest_away) grows = rest >= half;
  if (rounding == Rounding::nearest_even) grows = rest > half || (rest == half && units % 2 == 1);
  return grows ? units + 1 : units;
}

Bits encode(const Dyadic& value, const Target& target) {
  if (value.significand == 0) return 0;
  const auto& [type, rounding] = target;
  const bool negative = value.significand < 0;
  const int exponent =
      std::max(static_cast<int>(msb(abs(value.significand))) + value.exponent, type.min_exponent());
  // A normal number's leading one, and any carry from rounding, add to the exponent field.
  Bits code = (static_cast<Bits>(exponent - type.min_exponent()) << type.fraction_bits) +
              count_units(value, exponent - type.fraction_bits, rounding);
  code <<= type.padding();
  if (code > type.max_finite()) {
    const bool overflows = rounding == Rounding::nearest_even ||
                           rounding == Rounding::nearest_away ||
                           points_away_from_zero(rounding, negative);
    code = overflows ? type.infinity() : type.max_finite();
  }
  return negative ? code | type.sign() : code;
}

// A remainder only matters by being there, so half a unit stands for any.
Dyadic with_remainder(const Big& whole, bool has_remainder, int exponent) {
  return {2 * whole + (has_remainder ? whole.sign() : 0), exponent - 1};
}

bool is_finite_and_nonzero(double value) { return std::isfinite(value) && value != 0; }

// Keeps what decides a special case of IEEE 754, and nothing that could round.
double class_of(double value) {
  return is_finite_and_nonzero(value) ? std::copysign(1.0, value) : value;
}

}  // namespace

Bits round_real(double value, const Target& target) {
  if (is_finite_and_nonzero(value)) return encode(dyadic(value), target);
  if (std::isnan(value)) return target.type.canonical_nan();
  return (std::signbit(value) ? target.type.sign() : 0) | (value == 0 ? 0 : target.type.infinity());
}

Bits round_integer(Int value, const Target& target) {
  const Big magnitude = static_cast<Bits>(value < 0 ? -value : value);
  return encode({value < 0 ? -magnitude : magnitude}, target);
}

Bits round_sum(std::span<const Product> terms, const Target& target) {
  Dyadic sum;
  double special = 0;
  std::size_t negatives = 0;
  for (const auto& [left, right] : terms) {
    const double kind = class_of(left) * class_of(right);
    negatives += std::signbit(kind) ? 1 : 0;
    if (!std::isfinite(kind)) special += kind;
    if (!is_finite_and_nonzero(kind)) continue;

    const Dyadic a = dyadic(left);
    const Dyadic b = dyadic(right);
    Dyadic term{a.significand * b.significand, a.exponent + b.exponent};
    if (term.exponent < sum.exponent) std::swap(term, sum);
    sum.significand += term.significand * (Big(1) << (term.exponent - sum.exponent));
  }
  if (!std::isfinite(special)) return round_real(special, target);
  if (sum.significand != 0) return encode(sum, target);
  const bool negative =
      target.rounding == Rounding::down ? negatives > 0 : negatives == terms.size();
  return negative ? target.type.sign() : 0;
}

Bits round_quotient(double dividend, double divisor, const Target& target) {
  const double kind = class_of(dividend) / class_of(divisor);
  if (!is_finite_and_nonzero(kind)) return round_real(kind, target);
  const Dyadic a = dyadic(dividend);
  const Dyadic b = dyadic(divisor);
  const Big scaled = a.significand * (Big(1) << kExtraBits);
  const Big quotient = scaled / b.significand;
  return encode(with_remainder(quotient, quotient * b.significand != scaled,
                               a.exponent - b.exponent - kExtraBits),
                target);
}

Bits round_root(double value, const Target& target) {
  if (class_of(value) != 1) return round_real(std::sqrt(class_of(value)), target);
  const Dyadic a = dyadic(value);
  const int shift = kExtraBits + (a.exponent & 1);
  const Big scaled = a.significand << shift;
  const Big root = sqrt(scaled);
  return encode(with_remainder(root, root * root != scaled, (a.exponent - shift) / 2), target);
}

double round_to_whole(double value, Rounding rounding) {
  if (!std::isfinite(value) || std::abs(value) >= 0x1p52) return value;
  return std::copysign(static_cast<double>(count_units(dyadic(value), 0, rounding)), value);
}

}  // namespace kc::isa
