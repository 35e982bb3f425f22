#include <kernelcheck/fp8.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace kc {
namespace {

constexpr std::uint8_t kSign = 0x80;

/// Of the smallest normal number. Subnormal numbers are as far apart as those next above it.
constexpr int least_exponent(int mantissa_bits) { return 2 - (1 << (6 - mantissa_bits)); }

}  // namespace

template <int MantissaBits>
Float8<MantissaBits>::Float8(double value) : bits(std::numeric_limits<Float8>::quiet_NaN().bits) {
  if (std::isnan(value)) return;
  constexpr int kLeast = least_exponent(MantissaBits);
  const double size = std::min<double>(std::abs(value), std::numeric_limits<Float8>::max());
  const int exponent = size == 0 ? kLeast : std::max(std::ilogb(size), kLeast);
  // With its leading one, which carries into the exponent.
  const auto significand = std::lrint(std::ldexp(size, MantissaBits - exponent));
  bits = static_cast<std::uint8_t>(((exponent - kLeast) << MantissaBits) + significand);
  if (std::signbit(value)) bits |= kSign;
}

template <int MantissaBits>
Float8<MantissaBits>::operator float() const {
  using Limits = std::numeric_limits<Float8>;
  const int magnitude = bits & ~kSign;
  const float sign = (bits & kSign) != 0 ? -1 : 1;
  if (magnitude > Limits::max().bits) {
    return magnitude == Limits::infinity().bits ? sign * std::numeric_limits<float>::infinity()
                                                : std::numeric_limits<float>::quiet_NaN();
  }
  const int binade = std::max((magnitude >> MantissaBits) - 1, 0);
  return sign * std::ldexp(static_cast<float>(magnitude - (binade << MantissaBits)),
                           least_exponent(MantissaBits) + binade - MantissaBits);
}

template struct Float8<3>;
template struct Float8<2>;

std::ostream& operator<<(std::ostream& stream, fp8_e4m3 number) { return stream << float{number}; }
std::ostream& operator<<(std::ostream& stream, fp8_e5m2 number) { return stream << float{number}; }

}  // namespace kc
