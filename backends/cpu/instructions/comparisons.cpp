// The comparisons of setp, which set and slct are built from too.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/comparisons.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
bool equal(T a, T b) {
  return a == b;
}
// Unlike C++'s, this is false for a NaN.
template <class T>
bool differ(T a, T b) {
  return a < b || a > b;
}
template <class T>
bool less(T a, T b) {
  return a < b;
}
template <class T>
bool at_most(T a, T b) {
  return a <= b;
}
template <class T>
bool greater(T a, T b) {
  return a > b;
}
template <class T>
bool at_least(T a, T b) {
  return a >= b;
}
template <class T>
bool unordered(T a, T b) {
  return std::isunordered(a, b);
}
template <auto Compare, class T>
bool opposite(T a, T b) {
  return !Compare(a, b);
}

template <class T>
void add_orderings(Table& table) {
  const std::string type = suffix_of<T>();
  table["setp.lt" + type] = per_lane_with_ftz<less<T>, T>();
  table["setp.le" + type] = per_lane_with_ftz<at_most<T>, T>();
  table["setp.gt" + type] = per_lane_with_ftz<greater<T>, T>();
  table["setp.ge" + type] = per_lane_with_ftz<at_least<T>, T>();
}

template <class T>
void add_integer_comparisons(Table& table) {
  using Signed = std::make_signed_t<T>;
  add_orderings<T>(table);
  add_orderings<Signed>(table);
  for (const std::string& type : {suffix_of<T>(), suffix_of<Signed>(), bits_suffix_of<T>()}) {
    table["setp.eq" + type] = per_lane<equal<T>>(Flow::equality);
    table["setp.ne" + type] = per_lane<opposite<equal<T>, T>>(Flow::equality);
  }
  const std::string type = suffix_of<T>();
  table["setp.lo" + type] = table["setp.lt" + type];
  table["setp.ls" + type] = table["setp.le" + type];
  table["setp.hi" + type] = table["setp.gt" + type];
  table["setp.hs" + type] = table["setp.ge" + type];
}

template <class T>
void add_float_comparisons(Table& table) {
  add_orderings<T>(table);
  const std::string type = suffix_of<T>();
  table["setp.eq" + type] = per_lane_with_ftz<equal<T>, T>();
  table["setp.ne" + type] = per_lane_with_ftz<differ<T>, T>();
  table["setp.nan" + type] = per_lane_with_ftz<unordered<T>, T>();
  table["setp.num" + type] = per_lane_with_ftz<opposite<unordered<T>, T>, T>();
  table["setp.equ" + type] = per_lane_with_ftz<opposite<differ<T>, T>, T>();
  table["setp.neu" + type] = per_lane_with_ftz<opposite<equal<T>, T>, T>();
  table["setp.ltu" + type] = per_lane_with_ftz<opposite<at_least<T>, T>, T>();
  table["setp.leu" + type] = per_lane_with_ftz<opposite<greater<T>, T>, T>();
  table["setp.gtu" + type] = per_lane_with_ftz<opposite<at_most<T>, T>, T>();
  table["setp.geu" + type] = per_lane_with_ftz<opposite<less<T>, T>, T>();
}

void add_rows(Table& table) {
  add_integer_comparisons<U16>(table);
  add_integer_comparisons<U32>(table);
  add_integer_comparisons<U64>(table);
  add_float_comparisons<float>(table);
  add_float_comparisons<double>(table);
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_comparison_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
