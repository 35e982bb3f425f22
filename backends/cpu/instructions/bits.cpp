// Moves, logic, shifts and bit fields.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/bits.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
T copy(T a) {
  return a;
}
template <class T>
T bit_and(T a, T b) {
  return static_cast<T>(a & b);
}
template <class T>
T bit_or(T a, T b) {
  return static_cast<T>(a | b);
}
template <class T>
T bit_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}
template <class T>
T bit_not(T a) {
  return static_cast<T>(~a);
}
template <class T>
T logical_not(T a) {
  return static_cast<T>(a == 0);
}
template <class T>
T select(T a, T b, bool first) {
  return first ? a : b;
}

U32 look_up_bits(U32 a, U32 b, U32 c, U32 truth_table) {
  U32 result = 0;
  for (U32 row = 0; row < 8; ++row) {
    const U32 matches =
        ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    result |= matches & (0 - (truth_table >> row & 1));
  }
  return result;
}

// PTX clamps oversized shifts; C++ leaves them undefined.
template <class T>
T shift_left(T value, U32 count) {
  return count < kBits<T> ? static_cast<T>(to_lane(value) << count) : 0;
}

template <class T>
T shift_right(T value, U32 count) {
  if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(value >> std::min(count, kBits<T> - 1));
  } else {
    return count < kBits<T> ? static_cast<T>(value >> count) : 0;
  }
}

template <class T>
T low_bits(U32 count) {
  return static_cast<T>(~shift_left(~T{0}, count));
}

U64 join_words(U32 low, U32 high) { return U64{high} << 32 | low; }
U32 join_halves(U16 low, U16 high) { return U32{high} << 16 | low; }
U16 join_bytes(U8 low, U8 high) { return static_cast<U16>(high << 8 | low); }

template <bool Clamps>
U32 bit_count(U32 count) {
  return Clamps ? std::min(count, 32U) : count & 31;
}

template <bool Clamps>
U32 funnel_left(U32 low, U32 high, U32 count) {
  return shift_left(high, bit_count<Clamps>(count)) |
         shift_right(low, 32 - bit_count<Clamps>(count));
}

template <bool Clamps>
U32 funnel_right(U32 low, U32 high, U32 count) {
  return funnel_left<true>(low, high, 32 - bit_count<Clamps>(count));
}

template <class T>
T extract_field(T value, U32 position, U32 length) {
  const U32 end = std::min((position & 0xFF) + (length & 0xFF), kBits<T>);
  const T at_top = shift_left(value, kBits<T> - end);
  return (length & 0xFF) == 0 ? 0 : shift_right(at_top, kBits<T> - end + (position & 0xFF));
}

template <class T>
T insert_field(T field, T into, U32 position, U32 length) {
  const T mask = shift_left(low_bits<T>(length & 0xFF), position & 0xFF);
  return (into & ~mask) | (shift_left(field, position & 0xFF) & mask);
}

template <class T, bool Clamps>
T extend_field(T value, U32 length) {
  return extract_field(value, 0, bit_count<Clamps>(length));
}

template <bool Clamps>
U32 field_mask(U32 position, U32 length) {
  return shift_left(low_bits<U32>(bit_count<Clamps>(length)), bit_count<Clamps>(position));
}

template <class T>
U32 count_ones(T value) {
  return std::popcount(value);
}
template <class T>
U32 count_leading_zeros(T value) {
  return std::countl_zero(value);
}

template <class T, bool AsShift>
U32 find_top_bit(T value) {
  const auto bits = to_lane(std::cmp_less(value, 0) ? static_cast<T>(~value) : value);
  const U32 zeros = std::countl_zero(bits);
  return bits == 0 ? ~0U : AsShift ? zeros : kBits<T> - 1 - zeros;
}

template <class T>
T reverse_bits(T value) {
  T mask = ~T{0};
  for (U32 width = kBits<T> / 2; width > 0; width /= 2) {
    mask ^= mask << width;
    value = (value >> width & mask) | (value << width & ~mask);
  }
  return value;
}

U32 find_nth_set(U32 mask, U32 base, S32 offset) {
  if (offset == 0) return base < 32 && has_lane(mask, static_cast<int>(base)) ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (U32 position = base; position < 32; position += step) {
    if (has_lane(mask, static_cast<int>(position))) offset -= step;
    if (offset == 0) return position;
  }
  return ~0U;
}

// The top bit of a selector asks for the byte's sign instead of the byte.
U32 permute_bytes(U32 low, U32 high, U32 selectors) {
  U32 result = 0;
  for (U32 i = 0; i < 4; ++i) {
    const U32 selector = selectors >> (4 * i);
    const U32 byte = ((selector & 4) != 0 ? high : low) >> (8 * (selector & 3)) & 0xFF;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xFF : byte) << (8 * i);
  }
  return result;
}

// A mode is four sets of selectors, here from the last to the first.
template <U64 Selectors>
U32 permute_by_mode(U32 low, U32 high, U32 choice) {
  return permute_bytes(low, high, static_cast<U32>(Selectors >> (16 * (choice & 3))));
}

template <class T>
void add_rows_for(Table& table) {
  using Signed = std::make_signed_t<T>;
  const std::string bits = bits_suffix_of<T>();
  table["selp" + bits] = per_lane<select<T>>(Flow::selects);
  table["and" + bits] = per_lane<bit_and<T>>(Flow::bitwise_and);
  table["or" + bits] = per_lane<bit_or<T>>(Flow::bitwise_or);
  table["xor" + bits] = per_lane<bit_xor<T>>(Flow::bitwise);
  table["not" + bits] = per_lane<bit_not<T>>(Flow::bitwise);
  table["cnot" + bits] = per_lane<logical_not<T>>();
  table["shl" + bits] = per_lane<shift_left<T>>(Flow::moves);
  table["shr" + bits] = table["shr" + suffix_of<T>()] = per_lane<shift_right<T>>(Flow::moves);
  table["shr" + suffix_of<Signed>()] = per_lane<shift_right<Signed>>(Flow::moves);
  if constexpr (sizeof(T) > 2) {
    table["mov" + bits] = per_lane<copy<T>>(Flow::moves);
    table["popc" + bits] = costing(6, per_lane<count_ones<T>>());
    table["clz" + bits] = costing(6, per_lane<count_leading_zeros<T>>());
    table["brev" + bits] = per_lane<reverse_bits<T>>(Flow::moves);
    table["bfi" + bits] = per_lane<insert_field<T>>(Flow::moves_two);
  }
}

template <class T>
void add_field_rows(Table& table) {
  table["bfe" + suffix_of<T>()] = per_lane<extract_field<T>>(Flow::moves);
  table["bfind" + suffix_of<T>()] = costing(6, per_lane<find_top_bit<T, false>>());
  table["bfind.shiftamt" + suffix_of<T>()] = costing(6, per_lane<find_top_bit<T, true>>());
}

template <bool Clamps>
void add_mode_rows(Table& table, const std::string& mode) {
  table["shf.l" + mode + ".b32"] = per_lane<funnel_left<Clamps>>(Flow::moves_two);
  table["shf.r" + mode + ".b32"] = per_lane<funnel_right<Clamps>>(Flow::moves_two);
  table["bmsk" + mode + ".b32"] = per_lane<field_mask<Clamps>>();
  table["szext" + mode + ".u32"] = per_lane<extend_field<U32, Clamps>>(Flow::moves);
  table["szext" + mode + ".s32"] = per_lane<extend_field<S32, Clamps>>(Flow::moves);
}

void add_rows(Table& table) {
  add_rows_for<U16>(table);
  add_rows_for<U32>(table);
  add_rows_for<U64>(table);
  add_field_rows<U32>(table);
  add_field_rows<U64>(table);
  add_field_rows<S32>(table);
  add_field_rows<S64>(table);
  add_mode_rows<true>(table, ".clamp");
  add_mode_rows<false>(table, ".wrap");
  table["and.pred"] = per_lane<bit_and<bool>>(Flow::bitwise_and);
  table["or.pred"] = per_lane<bit_or<bool>>(Flow::bitwise_or);
  table["xor.pred"] = per_lane<bit_xor<bool>>(Flow::bitwise);
  table["not.pred"] = per_lane<logical_not<bool>>(Flow::bitwise);
  table["lop3.b32"] = per_lane<look_up_bits>(Flow::bitwise);
  table["fns.b32"] = costing(100, per_lane<find_nth_set>());
  table["$join.b64"] = per_lane<join_words>(Flow::moves_two);
  table["$join.b32"] = per_lane<join_halves>(Flow::moves_two);
  table["$join.b16"] = per_lane<join_bytes>(Flow::moves_two);
  table["prmt.b32"] = per_lane<permute_bytes>(Flow::moves_two);
  table["prmt.b32.f4e"] = per_lane<permute_by_mode<0x6543'5432'4321'3210>>(Flow::moves_two);
  table["prmt.b32.b4e"] = per_lane<permute_by_mode<0x0123'7012'6701'5670>>(Flow::moves_two);
  table["prmt.b32.rc8"] = per_lane<permute_by_mode<0x3333'2222'1111'0000>>(Flow::moves_two);
  table["prmt.b32.ecl"] = per_lane<permute_by_mode<0x3333'3222'3211'3210>>(Flow::moves_two);
  table["prmt.b32.ecr"] = per_lane<permute_by_mode<0x3210'2210'1110'0000>>(Flow::moves_two);
  table["prmt.b32.rc16"] = per_lane<permute_by_mode<0x3232'1010'3232'1010>>(Flow::moves_two);
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_bit_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
