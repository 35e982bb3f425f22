// Conversions among the integers, f32 and f64.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/conversions.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

/// Not a constant, or the optimiser would drop the test that chooses it.
inline float opaque_zero = 0;

namespace {

// NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers, not characters.
template <class To, class From>
To convert(From value) {
  return static_cast<To>(value);
}

template <class Float, class Integer>
Float integer_to_float(Integer value) {
#ifdef __clang__
  // Clang converts an unsigned number by a subtraction, which gives -0 when rounding down.
  if (std::is_unsigned_v<Integer> && value == 0) return opaque_zero;
#endif
  return static_cast<Float>(value);
}

float to_single(double value) { return canonical(static_cast<float>(value)); }

template <class To, class From>
To convert_saturated(From value) {
  using Limits = std::numeric_limits<To>;
  return std::cmp_less(value, Limits::min())      ? Limits::min()
         : std::cmp_greater(value, Limits::max()) ? Limits::max()
                                                  : static_cast<To>(value);
}

// Always saturates. A NaN gives zero from f32 to at most 32 bits, and otherwise the top bit.
template <class To, class From>
To truncate_to_integer(From value) {
  using Limits = std::numeric_limits<To>;
  constexpr auto kBelow = static_cast<From>(Limits::min());
  constexpr From kAbove = static_cast<From>(To{1} << (Limits::digits - 1)) * 2;
  constexpr auto kForNan =
      static_cast<To>(sizeof(From) == 8 || sizeof(To) == 8 ? U64{1} << (kBits<To> - 1) : 0);
  const auto inside = static_cast<To>(value > kBelow && value < kAbove ? value : 0);
  return std::isnan(value) ? kForNan
         : value >= kAbove ? Limits::max()
         : value <= kBelow ? Limits::min()
                           : inside;
}

template <class T>
T unchanged(T value) {
  return canonical(value);
}
template <class T>
T round_to_even(T value) {
  return unless_nan_in(value, std::nearbyint(value));
}
template <class T>
T round_toward_zero(T value) {
  return unless_nan_in(value, std::trunc(value));
}
template <class T>
T round_down(T value) {
  return unless_nan_in(value, std::floor(value));
}
template <class T>
T round_up(T value) {
  return unless_nan_in(value, std::ceil(value));
}

template <class To, class From>
void add_integer_pair(Table& table) {
  const std::string types = suffix_of<To>() + suffix_of<From>();
  table["cvt" + types] = per_lane<convert<To, From>>(Flow::moves);
  if constexpr (!std::in_range<To>(std::numeric_limits<From>::min()) ||
                !std::in_range<To>(std::numeric_limits<From>::max())) {
    table["cvt.sat" + types] = per_lane<convert_saturated<To, From>>();
  }
}

template <class Integer, class Float>
void add_mixed_pair(Table& table) {
  Row& to_float = table["cvt" + suffix_of<Float>() + suffix_of<Integer>()];
  to_float = per_lane<integer_to_float<Float, Integer>>();
  Row& to_integer = table["cvt.rzi" + suffix_of<Integer>() + suffix_of<Float>()];
  to_integer = per_lane<truncate_to_integer<Integer, Float>>();
  if constexpr (std::same_as<Float, float>) {
    // Flushing changes neither a whole number nor a truncated one.
    to_float.run_flushed = to_float.run;
    to_integer.run_flushed = to_integer.run;
  }
}

template <class... Integers>
struct IntegerRows {
  template <class To>
  static void add_to(Table& table) {
    (add_integer_pair<To, Integers>(table), ...);
    add_mixed_pair<To, float>(table);
    add_mixed_pair<To, double>(table);
  }
  static void add(Table& table) { (add_to<Integers>(table), ...); }
};

template <class T>
void add_roundings(Table& table) {
  const std::string types = suffix_of<T>() + suffix_of<T>();
  table["cvt" + types] = per_lane_with_ftz<unchanged<T>, T>();
  table["cvt.rni" + types] = per_lane_with_ftz<round_to_even<T>, T>();
  table["cvt.rzi" + types] = per_lane_with_ftz<round_toward_zero<T>, T>();
  table["cvt.rmi" + types] = per_lane_with_ftz<round_down<T>, T>();
  table["cvt.rpi" + types] = per_lane_with_ftz<round_up<T>, T>();
}

void add_rows(Table& table) {
  IntegerRows<U8, U16, U32, U64, S8, S16, S32, S64>::add(table);
  add_roundings<float>(table);
  add_roundings<double>(table);
  table["cvt.f32.f64"] = per_lane_with_ftz<to_single>();
  table["cvt.f64.f32"] = per_lane_with_ftz<convert<double, float>>();
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_conversion_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
