// Integer arithmetic.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/integers.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Unsigned = std::make_unsigned_t<T>;

__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

template <class T>
using Twice = std::conditional_t<
    sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, S32, U32>,
    std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, S64, U64>,
                       std::conditional_t<std::is_signed_v<T>, S128, U128>>>;

// Arithmetic is done on the lane's unsigned type, where C++ wraps as PTX does.
template <class T>
T add(T a, T b) {
  return static_cast<T>(to_lane(a) + to_lane(b));
}
template <class T>
T subtract(T a, T b) {
  return static_cast<T>(to_lane(a) - to_lane(b));
}
template <class T>
T negate(T a) {
  return subtract<T>(0, a);
}
template <class T>
T absolute(T a) {
  return a < 0 ? negate(a) : a;
}
template <class T>
T minimum(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T maximum(T a, T b) {
  return a > b ? a : b;
}
template <class T>
T multiply_low(T a, T b) {
  return static_cast<T>(to_lane(a) * to_lane(b));
}
template <class T>
Twice<T> multiply_wide(T a, T b) {
  return Twice<T>{a} * Twice<T>{b};
}
template <class T>
T multiply_high(T a, T b) {
  return static_cast<T>(multiply_wide(a, b) >> kBits<T>);
}

template <auto Multiply, class T, class Sum = T>
Sum multiply_add(T a, T b, Sum c) {
  return add<Sum>(Multiply(a, b), c);
}

template <class T>
T add_difference(T a, T b, T c) {
  return add(c, subtract(maximum(a, b), minimum(a, b)));
}

// The quotient by zero is unspecified, and the checks treat it as undefined.
template <class T>
T divide(T a, T b) {
  if constexpr (sizeof(T) == 8) {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return negate(a);
    return b == 0 ? static_cast<T>(-1) : a / b;
  } else {
    // Exact for 32 bits, and unlike integer division it has SIMD instructions.
    const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
    const double divisor = static_cast<double>(b == 0 || negates ? T{1} : b);
    const auto quotient = static_cast<T>(static_cast<double>(a) / divisor);
    return b == 0 ? static_cast<T>(-1) : negates ? negate(a) : quotient;
  }
}

template <class T>
T remainder(T a, T b) {
  return subtract(a, multiply_low(divide(a, b), b));
}

S32 clamp_to_32(S64 value) {
  return static_cast<S32>(std::clamp<S64>(value, INT32_MIN, INT32_MAX));
}
S32 add_saturated(S32 a, S32 b) { return clamp_to_32(S64{a} + b); }
S32 subtract_saturated(S32 a, S32 b) { return clamp_to_32(S64{a} - b); }

template <auto Multiply>
S32 multiply_add_saturated(S32 a, S32 b, S32 c) {
  return add_saturated(Multiply(a, b), c);
}

template <class T>
T low_24(T a) {
  return static_cast<T>(to_lane(a) << 8) >> 8;
}

template <class T, int Shift>
T multiply_24(T a, T b) {
  return static_cast<T>(multiply_wide(low_24(a), low_24(b)) >> Shift);
}

// Element `index` of the `Element`s that `packed` holds, extended to 32 bits.
template <class Element>
U32 element(U32 packed, U32 index) {
  return to_lane(static_cast<Element>(packed >> (kBits<Element> * index)));
}

template <class A, class B, U32 FirstOfB>
U32 dot_product(U32 a, U32 b, U32 c) {
  for (U32 i = 0; i < 4 / sizeof(A); ++i) c += element<A>(a, i) * element<B>(b, FirstOfB + i);
  return c;
}

template <class Byte>
U32 add_byte_differences(U32 a, U32 b, U32 c) {
  for (U32 i = 0; i < 4; ++i)
    c += absolute(static_cast<S32>(element<Byte>(a, i) - element<Byte>(b, i)));
  return c;
}

template <class Byte>
U32 byte_differences(U32 a, U32 b, U32 /*unselected*/) {
  U32 result = 0;
  for (U32 i = 0; i < 4; ++i)
    result |= (absolute(static_cast<S32>(element<Byte>(a, i) - element<Byte>(b, i))) & 0xFF)
              << (8 * i);
  return result;
}

template <class T, auto Function>
U32 on_each_half(U32 a, U32 b) {
  const auto half = [&](int shift) HWY_ATTR {
    return U32{static_cast<U16>(Function(static_cast<T>(a >> shift), static_cast<T>(b >> shift)))};
  };
  return half(16) << 16 | half(0);
}

template <class T, auto Function>
T rectified(T a, T b) {
  return std::max(Function(a, b), T{0});
}

template <class T>
void add_pair_rows(Table& table) {
  const std::string type = suffix_of<T>() + "x2";
  table["add" + type] = per_lane<on_each_half<U16, add<U16>>>(Flow::halves);
  table["min" + type] = per_lane<on_each_half<T, minimum<T>>>(Flow::halves);
  table["max" + type] = per_lane<on_each_half<T, maximum<T>>>(Flow::halves);
}

template <class T>
void add_rows_for(Table& table) {
  using U = Unsigned<T>;
  const std::string type = suffix_of<T>();
  table["add" + type] = per_lane<add<U>>(Flow::adds);
  table["sub" + type] = per_lane<subtract<U>>(Flow::adds);
  table["mul.lo" + type] = per_lane<multiply_low<U>>(Flow::multiplies);
  table["mad.lo" + type] = per_lane<multiply_add<multiply_low<U>, U>>(Flow::multiplies);
  table["mul.hi" + type] = costing(sizeof(T) == 8 ? 8 : 2, per_lane<multiply_high<T>>());
  table["mad.hi" + type] =
      costing(sizeof(T) == 8 ? 8 : 2, per_lane<multiply_add<multiply_high<T>, T>>());
  table["div" + type] = costing(sizeof(T) == 8 ? 32 : 6, per_lane<divide<T>>());
  table["rem" + type] = costing(sizeof(T) == 8 ? 32 : 6, per_lane<remainder<T>>());
  table["min" + type] = per_lane<minimum<T>>();
  table["max" + type] = per_lane<maximum<T>>();
  table["sad" + type] = per_lane<add_difference<T>>();
  if constexpr (std::is_signed_v<T>) {
    table["neg" + type] = per_lane<negate<T>>(Flow::adds);
    table["abs" + type] = per_lane<absolute<T>>();
  }
  if constexpr (sizeof(T) < 8) {
    table["mul.wide" + type] = per_lane<multiply_wide<T>>(Flow::multiplies);
    table["mad.wide" + type] =
        per_lane<multiply_add<multiply_wide<T>, T, Twice<T>>>(Flow::multiplies);
  }
  if constexpr (sizeof(T) == 4) {
    table["mul24.lo" + type] = per_lane<multiply_24<T, 0>>(Flow::multiplies);
    table["mul24.hi" + type] = per_lane<multiply_24<T, 16>>();
    table["mad24.lo" + type] = per_lane<multiply_add<multiply_24<T, 0>, T>>(Flow::multiplies);
    table["mad24.hi" + type] = per_lane<multiply_add<multiply_24<T, 16>, T>>();
  }
}

template <class A8, class A16, class B8>
void add_dot_products(Table& table, const std::string& types) {
  table["dp4a" + types] = per_lane<dot_product<A8, B8, 0>>();
  table["dp2a.lo" + types] = per_lane<dot_product<A16, B8, 0>>();
  table["dp2a.hi" + types] = per_lane<dot_product<A16, B8, 2>>();
}

void add_rows(Table& table) {
  add_rows_for<U16>(table);
  add_rows_for<U32>(table);
  add_rows_for<U64>(table);
  add_rows_for<S16>(table);
  add_rows_for<S32>(table);
  add_rows_for<S64>(table);
  add_pair_rows<U16>(table);
  add_pair_rows<S16>(table);
  table["min.relu.s32"] = per_lane<rectified<S32, minimum<S32>>>();
  table["max.relu.s32"] = per_lane<rectified<S32, maximum<S32>>>();
  table["min.relu.s16x2"] = per_lane<on_each_half<S16, rectified<S16, minimum<S16>>>>(Flow::halves);
  table["max.relu.s16x2"] = per_lane<on_each_half<S16, rectified<S16, maximum<S16>>>>(Flow::halves);
  table["add.sat.s32"] = per_lane<add_saturated>();
  table["sub.sat.s32"] = per_lane<subtract_saturated>();
  table["mad.hi.sat.s32"] = per_lane<multiply_add_saturated<multiply_high<S32>>>();
  table["mad24.hi.sat.s32"] = per_lane<multiply_add_saturated<multiply_24<S32, 16>>>();
  add_dot_products<U8, U16, U8>(table, ".u32.u32");
  add_dot_products<U8, U16, S8>(table, ".u32.s32");
  add_dot_products<S8, S16, U8>(table, ".s32.u32");
  add_dot_products<S8, S16, S8>(table, ".s32.s32");
  table["vabsdiff4.u32.u32.u32"] = per_lane<byte_differences<U8>>();
  table["vabsdiff4.s32.s32.s32"] = per_lane<byte_differences<S8>>();
  table["vabsdiff4.u32.u32.u32.add"] = per_lane<add_byte_differences<U8>>();
  table["vabsdiff4.s32.s32.s32.add"] = per_lane<add_byte_differences<S8>>();
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_integer_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
