// Loads of words that no observer wants to see. Highway includes this once for each SIMD target.

#if defined(KC_QUIET_LOADS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_QUIET_LOADS_INL_H
#undef KC_QUIET_LOADS_INL_H
#else
#define KC_QUIET_LOADS_INL_H
#endif

#include "backends/cpu/instructions/locate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

/// The words of an array that are within a gang's reach.
struct WordArray {
  const U32* words;
  U64 origin;  ///< The address of the first.
  U32 count;
};

/// For when all 32 lanes read one word, or one each in a row. False if they do not.
template <class Address>
HWY_INLINE bool read_in_step(const WordArray& array, const Address* addresses, U32* output) {
  const Address step = addresses[1] - addresses[0];
  const auto offset = static_cast<Address>(addresses[0] - array.origin);
  if ((step & ~Address{4}) != 0 ||
      addresses[kWarpSize - 1] != addresses[0] + (kWarpSize - 1) * step || offset % 4 != 0 ||
      U64{offset / 4} + (kWarpSize - 1) * step / 4 >= array.count) {
    return false;
  }
  if (!is_in_step(addresses, kAllLanes, addresses[0], static_cast<U32>(step))) return false;

  const Tag<U32> d;
  const U32* const first = array.words + offset / 4;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d))
    hn::Store(step == 0 ? hn::Set(d, *first) : hn::LoadU(d, first + i), d, output + i);
  return true;
}

/// For some `lanes` of one vector. False if one is misaligned or out of reach.
template <class Address>
HWY_INLINE bool read_vector(const WordArray& array, U64 readable, const Address* addresses,
                            LaneMask lanes, U32* result) {
  const Tag<U32> d;
  const auto count = static_cast<U32>(hn::Lanes(d));
  const auto lead = static_cast<U32>(addresses[first_lane(lanes)] - array.origin) / 4;
  const U32 first = lead & ~(count - 1);
  const Words offsets = measure_from(addresses, array.origin);
  // Lanes that are in a window of the array need no other check.
  const Words near = hn::Sub(offsets, hn::Set(d, first * 4));
  const auto is_near = hn::Eq(hn::And(near, hn::Set(d, ~(8 * count - 4))), hn::Zero(d));
  if ((lanes & ~lane_mask(d, is_near, 0)) == 0 && first + 2 * count <= array.count) [[likely]] {
    hn::Store(look_up(array.words + first, hn::ShiftRight<2>(near)), d, result);
    return true;
  }
  const Words indices = hn::RotateRight<2>(offsets);  // A misaligned offset becomes a large one.
  const auto is_valid = hn::Lt(indices, hn::Set(d, array.count));
  if ((lanes & ~lane_mask(d, is_valid, 0)) != 0) return false;
  hn::Store(gather(array.words, readable, hn::IfThenElseZero(is_valid, indices), lanes, lead), d,
            result);
  return true;
}

/// Returns the first warp with a lane that is misaligned or out of reach; null if all are done.
template <class Address>
HWY_INLINE Warp* load_words_quietly(const Op& op, const Reach reach, Warp& lead) {
  const Tag<U32> d;
  const std::size_t output = op.slots[0];
  const std::size_t input = op.slots[1];
  const WordArray array{reinterpret_cast<const U32*>(reach.array->data + reach.base), reach.origin,
                        reach.last / 4 + 1};
  const U64 readable = array.count + reach.array->slack / 4;
  for (Warp& warp : EachWarp(lead)) {
    const Address* const addresses = warp.lanes<Address>(input);
    const LaneMask active = warp.active;
    if (active == kAllLanes && read_in_step(array, addresses, warp.lanes<U32>(output))) continue;
    PerLane<U32> result;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
      const LaneMask lanes = lanes_of_vector(active, i);
      if (lanes == 0) {
        hn::Store(hn::Zero(d), d, &result[i]);
      } else if (!read_vector(array, readable, addresses + i, lanes, &result[i])) {
        return &warp;
      }
    }
    commit(warp.lanes<U32>(output), result, active);
  }
  return nullptr;
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
