// Arithmetic on f16 and bf16, alone and in pairs, and conversions of them.

#include "backends/cpu/instructions/approximations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/halves.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class F>
double widen(U16 a) {
  return F::widen(a);
}
template <class F>
float to_single(U16 a) {
  return canonical(F::widen(a));
}
template <class F, class T>
U16 narrow(T a) {
  return F::narrow(a);
}
template <class F>
U32 narrow_pair(float high, float low) {
  return U32{F::narrow(high)} << 16 | F::narrow(low);
}

U16 negate(U16 a) { return a ^ 0x8000; }
U16 absolute(U16 a) { return a & 0x7FFF; }
template <class F>
U16 subtract(U16 a, U16 b) {
  return add_small<F>(a, negate(b));
}
template <class F>
U16 multiply(U16 a, U16 b) {
  return F::narrow(widen<F>(a) * widen<F>(b));
}

template <class F>
U16 fused_multiply_add(U16 a, U16 b, U16 c) {
  return F::narrow(sum_to_narrow(widen<F>(a) * widen<F>(b), widen<F>(c)));
}

template <class F>
U16 minimum(U16 a, U16 b) {
  return F::narrow(lesser_number(F::widen(a), F::widen(b)));
}
template <class F>
U16 maximum(U16 a, U16 b) {
  return F::narrow(greater_number(F::widen(a), F::widen(b)));
}
template <class F>
U16 saturated(U16 a) {
  return F::narrow(saturate(F::widen(a)));
}

template <auto Function, class... Pairs>
void add_single_and_pair(Table& table, const std::string& name) {
  table[name] = costing(8, per_lane<Function>());
  table[name + "x2"] = costing(16, per_lane<both_halves<Function, Pairs...>>(Flow::halves));
}

template <class F>
void add_rows_for(Table& table, const std::string& type) {
  add_single_and_pair<add_small<F>, U32, U32>(table, "add" + type);
  add_single_and_pair<subtract<F>, U32, U32>(table, "sub" + type);
  add_single_and_pair<multiply<F>, U32, U32>(table, "mul" + type);
  add_single_and_pair<fused_multiply_add<F>, U32, U32, U32>(table, "fma" + type);
  add_single_and_pair<minimum<F>, U32, U32>(table, "min" + type);
  add_single_and_pair<maximum<F>, U32, U32>(table, "max" + type);
  add_single_and_pair<negate, U32>(table, "neg" + type);
  add_single_and_pair<absolute, U32>(table, "abs" + type);
  add_single_and_pair<saturated<F>, U32>(table, "$saturate" + type);
  table["cvt.f32" + type] = per_lane_with_ftz<to_single<F>>();
  table["cvt" + type + ".f32"] = costing(6, per_lane_with_ftz<narrow<F, float>>());
  table["cvt" + type + ".f64"] = costing(6, per_lane<narrow<F, double>>());
  table["cvt" + type + "x2.f32"] = costing(12, per_lane<narrow_pair<F>>());
}

void add_rows(Table& table) {
  add_rows_for<F16>(table, ".f16");
  add_rows_for<BF16>(table, ".bf16");
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_half_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
