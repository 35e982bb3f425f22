// Conversions to and from f16, bf16, tf32 and fp8, and packing of small integers.

#include <algorithm>

#include "backends/cpu/instructions/small_floats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/small_conversions.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class F>
float to_single(U16 a) {
  return canonical(F::widen(a));
}
template <class F, class T>
U16 narrow(T a) {
  return F::narrow(a);
}

template <class F>
auto narrow_pair(float high, float low) {
  using Pair = std::conditional_t<F::kWidth == 8, U16, U32>;
  return static_cast<Pair>(U32{F::narrow(high)} << F::kWidth | F::narrow(low));
}

template <class F>
U32 widen_pair(U16 pair) {
  return narrow_pair<F16>(F::widen(pair >> 8), F::widen(pair & 0xFF));
}

// Exact, or else rounded to odd, so that narrowing it afterwards rounds as if from the integer.
template <class Integer>
double to_narrow(Integer a) {
  const auto low = static_cast<Integer>(a & 0xFFF);
  return sum_to_narrow(static_cast<double>(a - low), static_cast<double>(low));
}

U32 to_tf32(float a) { return TF32::narrow(a) << kTf32Shift; }

U32 to_tf32_ties_away(float a) {
  const U32 bits = std::isnan(a) ? 0x7FFFFFFF : to_lane(a) + (1U << (kTf32Shift - 1));
  return bits >> kTf32Shift << kTf32Shift;
}

// These two come before the rounding, which neither can upset.
float rectified(float a) { return std::isnan(a) || a > 0 ? a : 0; }

template <class F>
float clamped(float a) {
  constexpr auto kMax = static_cast<float>(F::kMax);
  return a > kMax ? kMax : a < -kMax ? -kMax : a;
}

// The fields go in at the bottom, and push up what `rest` holds.
template <int Width, bool IsSigned>
U32 pack_onto(S32 high, S32 low, U32 rest) {
  constexpr S32 kMask = (1 << Width) - 1;
  constexpr S32 kLeast = IsSigned ? -(kMask / 2) - 1 : 0;
  const auto first = static_cast<U32>(std::clamp(high, kLeast, kLeast + kMask) & kMask);
  const auto second = static_cast<U32>(std::clamp(low, kLeast, kLeast + kMask) & kMask);
  return (rest << Width | first) << Width | second;
}

template <bool IsSigned>
U32 pack_halves(S32 high, S32 low) {
  return pack_onto<16, IsSigned>(high, low, 0);
}

template <class F>
void add_half_rows(Table& table, const std::string& type) {
  table["cvt.f32" + type] = per_lane_with_ftz<to_single<F>>();
  table["cvt" + type + ".f32"] = costing(6, per_lane_with_ftz<narrow<F, float>>());
  table["cvt" + type + ".f64"] = costing(6, per_lane<narrow<F, double>>());
  table["cvt" + type + "x2.f32"] = costing(12, per_lane<narrow_pair<F>>(Flow::pairs));
  table["$satfinite" + type] = table["$satfinite" + type + "x2"] = per_lane<clamped<F>>();
}

template <class F>
void add_quarter_rows(Table& table, const std::string& type) {
  table["cvt" + type + ".f32"] = costing(12, per_lane<narrow_pair<F>>());
  table["cvt.f16x2" + type] = costing(12, per_lane<widen_pair<F>>());
  table["$satfinite" + type] = per_lane<clamped<F>>();
}

template <bool IsSigned>
void add_pack_rows(Table& table, const std::string& prefix) {
  table[prefix + "16.s32"] = per_lane<pack_halves<IsSigned>>();
  table[prefix + "8.s32.b32"] = per_lane<pack_onto<8, IsSigned>>();
  table[prefix + "4.s32.b32"] = per_lane<pack_onto<4, IsSigned>>();
  table[prefix + "2.s32.b32"] = per_lane<pack_onto<2, IsSigned>>();
}

void add_rows(Table& table) {
  add_half_rows<F16>(table, ".f16");
  add_half_rows<BF16>(table, ".bf16");
  add_quarter_rows<E4M3>(table, ".e4m3x2");
  add_quarter_rows<E5M2>(table, ".e5m2x2");
  table["cvt.odd.f64.u64"] = per_lane<to_narrow<U64>>();
  table["cvt.odd.f64.s64"] = per_lane<to_narrow<S64>>();
  table["cvt.tf32.f32"] = costing(6, per_lane<to_tf32>());
  table["cvt.rna.tf32.f32"] = per_lane<to_tf32_ties_away>();
  table["$satfinite.tf32"] = per_lane<clamped<TF32>>();
  table["$relu.f32"] = per_lane<rectified>();
  add_pack_rows<true>(table, "cvt.pack.sat.s");
  add_pack_rows<false>(table, "cvt.pack.sat.u");
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_small_conversion_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
