#include "selftests/instructions/types.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace kc::isa {

Int Type::integer(Bits code) const {
  const Int value = code & mask();
  return is_signed && (code & sign()) != 0 ? value - (Int{1} << bits) : value;
}

Int Type::clamp(Int value) const {
  return is_signed ? std::clamp(value, -Int{sign()}, Int{sign()} - 1)
                   : std::clamp(value, Int{0}, Int{mask()});
}

Bits Type::max_finite() const {
  if (!has_infinity) return canonical_nan() - 1;
  return ((low_bits(exponent_bits) << fraction_bits) - 1) << padding();
}

double Type::real(Bits code) const {
  const Bits magnitude = code & (sign() - 1);
  double value = has_infinity && magnitude == infinity() ? INFINITY : NAN;
  if (magnitude < infinity()) {
    const int field = static_cast<int>(magnitude / min_normal());
    const Bits significand = magnitude % min_normal() + (field == 0 ? 0 : min_normal());
    value = std::ldexp(static_cast<double>(significand),
                       std::max(field - 1, 0) + min_exponent() - fraction_bits - padding());
  }
  return (code & sign()) != 0 ? -value : value;
}

Type type_named(std::string_view name) {
  constexpr std::pair<std::string_view, Type> kNamed[] = {
      {"pred", {1}},
      {"e4m3", {8, true, 4, 3, false}},
      {"e5m2", {8, true, 5, 2}},
      {"f16", {16, true, 5, 10}},
      {"bf16", {16, true, 8, 7}},
      {"tf32", {32, true, 8, 10}},
      {"f32", {32, true, 8, 23}},
      {"f64", {64, true, 11, 52}},
      {"e11m20", {32, true, 11, 20}},  // The upper word of an f64.
  };
  for (const auto& [known, type] : kNamed) {
    if (name == known) return type;
  }
  if (name.find_first_of("bus") != 0) return {};
  Type type{.is_signed = name[0] == 's'};
  const char* const end = name.data() + name.size();
  return std::from_chars(name.data() + 1, end, type.bits).ptr == end ? type : Type{};
}

}  // namespace kc::isa
