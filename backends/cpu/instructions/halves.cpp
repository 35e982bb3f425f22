// Arithmetic on f16 and bf16, alone and in pairs.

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
bool is_nan(U16 a) {
  return (a & F::kNan) > F::kOverflow;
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
U16 exponential(U16 a) {
  return F::narrow(approximate_exp2(F::widen(a)));
}
template <class F>
U16 hyperbolic_tangent(U16 a) {
  return F::narrow(std::tanh(widen<F>(a)));
}

// The modifiers, each a step of its own.
template <class F>
U16 saturated(U16 a) {
  return F::narrow(saturate(F::widen(a)));
}
template <class F>
U16 flushed(U16 a) {
  return (a & F::kOverflow) == 0 ? a & F::kSign : a;
}
template <class F>
U16 rectified(U16 a) {
  return is_nan<F>(a) ? F::kNan : (a & F::kSign) != 0 ? 0 : a;
}
template <class F>
U16 unless_nan(U16 result, U16 a, U16 b) {
  return is_nan<F>(a) || is_nan<F>(b) ? F::kNan : result;
}
template <class F>
U16 with_xor_sign(U16 result, U16 a, U16 b) {
  return is_nan<F>(result) ? result : result | ((a ^ b) & F::kSign);
}

template <auto Function, class... Pairs>
void add_single_and_pair(Table& table, const std::string& name, std::uint8_t cost = 1) {
  table[name] = costing(cost, per_lane<Function>());
  table[name + "x2"] = costing(2 * cost, per_lane<both_halves<Function, Pairs...>>(Flow::halves));
}

template <class F>
void add_rows_for(Table& table, const std::string& type) {
  add_single_and_pair<add_small<F>, U32, U32>(table, "add" + type, 8);
  add_single_and_pair<subtract<F>, U32, U32>(table, "sub" + type, 8);
  add_single_and_pair<multiply<F>, U32, U32>(table, "mul" + type, 8);
  add_single_and_pair<fused_multiply_add<F>, U32, U32, U32>(table, "fma" + type, 10);
  add_single_and_pair<minimum<F>, U32, U32>(table, "min" + type, 8);
  add_single_and_pair<maximum<F>, U32, U32>(table, "max" + type, 8);
  add_single_and_pair<exponential<F>, U32>(table, "ex2.approx" + type, 16);
  add_single_and_pair<hyperbolic_tangent<F>, U32>(table, "tanh.approx" + type, 80);
  add_single_and_pair<negate, U32>(table, "neg" + type);
  add_single_and_pair<absolute, U32>(table, "abs" + type);
  add_single_and_pair<flushed<F>, U32>(table, "$flush" + type);
  add_single_and_pair<rectified<F>, U32>(table, "$relu" + type);
  add_single_and_pair<unless_nan<F>, U32, U32, U32>(table, "$NaN" + type);
  add_single_and_pair<with_xor_sign<F>, U32, U32, U32>(table, "$xorsign" + type);
}

void add_rows(Table& table) {
  add_rows_for<F16>(table, ".f16");
  add_rows_for<BF16>(table, ".bf16");
  add_single_and_pair<saturated<F16>, U32>(table, "$saturate.f16", 8);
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
