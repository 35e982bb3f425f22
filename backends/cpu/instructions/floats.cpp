// Single- and double-precision arithmetic.

#include "backends/cpu/instructions/approximations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/floats.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
T add(T a, T b) {
  return unless_nan_in(a, a + b);
}
template <class T>
T subtract(T a, T b) {
  return canonical(a - b);
}
template <class T>
T multiply(T a, T b) {
  return unless_nan_in(a, a * b);
}
template <class T>
T fused_multiply_add(T a, T b, T c) {
  return unless_nan_in(a, unless_nan_in(b, std::fma(a, b, c)));
}
template <class T>
T divide(T a, T b) {
  return canonical(a / b);
}
template <class T>
T reciprocal(T a) {
  return canonical(1 / a);
}
template <class T>
T square_root(T a) {
  return canonical(std::sqrt(a));
}
template <class T>
T reciprocal_root(T a) {
  return canonical(static_cast<T>(1 / std::sqrt(double{a})));
}
template <class T>
T negate(T a) {
  return -a;
}
// `abs.f64` leaves even the sign of a NaN alone.
template <class T>
T absolute(T a) {
  return sizeof(T) == 8 && std::isnan(a) ? a : std::fabs(a);
}

// PTX gives the sign first.
template <class T>
T copy_sign(T sign, T magnitude) {
  return std::copysign(magnitude, sign);
}

// It multiplies by a reciprocal, which is zero for the largest divisors.
float divide_approximately(float a, float b) {
  return canonical(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

// These see and give only the upper word of a double.
template <auto Function>
double on_upper_word(double a) {
  const auto truncated = [](double value) HWY_ATTR {
    const U64 bits = to_lane(value);
    return from_lane<double>(bits & ((bits >> 52 & 0x7FF) == 0 ? 1ULL << 63 : ~0ULL << 32));
  };
  const double result = truncated(Function(truncated(a)));
  return std::isnan(result) ? from_lane<double>(0x7FFFFFFF00000000) : result;
}

float unless_nan(float result, float a, float b) {
  return std::isunordered(a, b) ? canonical(a + b) : result;
}

float with_xor_sign(float result, float a, float b) {
  return std::isnan(result)
             ? result
             : from_lane<float>(to_lane(result) | ((to_lane(a) ^ to_lane(b)) & 0x80000000));
}

template <class T>
bool is_finite(T a) {
  return std::isfinite(a);
}
template <class T>
bool is_infinite(T a) {
  return std::isinf(a);
}
template <class T>
bool is_number(T a) {
  return !std::isnan(a);
}
template <class T>
bool is_nan(T a) {
  return std::isnan(a);
}
template <class T>
bool is_subnormal(T a) {
  return a != 0 && std::fabs(a) < std::numeric_limits<T>::min();
}
// PTX counts zero as normal.
template <class T>
bool is_normal(T a) {
  return is_finite(a) && !is_subnormal(a);
}

template <class T>
void add_rows_for(Table& table) {
  const std::string type = suffix_of<T>();
  table["add" + type] = per_lane_with_ftz<add<T>, T>();
  table["sub" + type] = per_lane_with_ftz<subtract<T>, T>();
  table["mul" + type] = per_lane_with_ftz<multiply<T>, T>();
  table["fma" + type] = table["mad" + type] = per_lane_with_ftz<fused_multiply_add<T>, T>();
  table["div" + type] = costing(3, per_lane_with_ftz<divide<T>, T>());
  table["rcp" + type] = costing(3, per_lane_with_ftz<reciprocal<T>, T>());
  table["sqrt" + type] = costing(4, per_lane_with_ftz<square_root<T>, T>());
  table["rsqrt.approx" + type] = costing(8, per_lane_with_ftz<reciprocal_root<T>, T>());
  table["neg" + type] = per_lane_with_ftz<negate<T>, T>();
  table["abs" + type] = per_lane_with_ftz<absolute<T>, T>();
  table["min" + type] = per_lane_with_ftz<lesser_number<T>, T>();
  table["max" + type] = per_lane_with_ftz<greater_number<T>, T>();
  table["copysign" + type] = per_lane<copy_sign<T>>(Flow::moves_two);
  table["$saturate" + type] = per_lane<saturate<T>>();
  table["testp.finite" + type] = per_lane<is_finite<T>>();
  table["testp.infinite" + type] = per_lane<is_infinite<T>>();
  table["testp.number" + type] = per_lane<is_number<T>>();
  table["testp.notanumber" + type] = per_lane<is_nan<T>>();
  table["testp.normal" + type] = per_lane<is_normal<T>>();
  table["testp.subnormal" + type] = per_lane<is_subnormal<T>>();
}

void add_rows(Table& table) {
  add_rows_for<float>(table);
  add_rows_for<double>(table);
  table["div.full.f32"] = table["div.f32"];
  table["rcp.approx.f32"] = table["rcp.f32"];
  table["sqrt.approx.f32"] = table["sqrt.f32"];
  table["div.approx.f32"] = per_lane_with_ftz<divide_approximately>();
  table["ex2.approx.f32"] = costing(8, per_lane_with_ftz<approximate_exp2>());
  table["lg2.approx.f32"] = costing(8, per_lane_with_ftz<approximate_log2>());
  table["sin.approx.f32"] = costing(8, per_lane_with_ftz<approximate_sine>());
  table["cos.approx.f32"] = costing(8, per_lane_with_ftz<approximate_cosine>());
  table["tanh.approx.f32"] = costing(8, per_lane<approximate_tanh>());
  table["$NaN.f32"] = per_lane<unless_nan>();
  table["$xorsign.f32"] = per_lane<with_xor_sign>();
  Row& gross = table["rcp.approx.f64"] = costing(3, per_lane<on_upper_word<reciprocal<double>>>());
  std::swap(gross.run, gross.run_flushed);  // It exists only with `.ftz`.
  table["rsqrt.approx.f64"].run_flushed = per_lane<on_upper_word<reciprocal_root<double>>>().run;
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_float_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
