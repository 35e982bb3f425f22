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

/// Returns the first warp with a lane that is misaligned or out of reach; null if all are done.
template <class Address>
HWY_INLINE Warp* load_words_quietly(const Op& op, const Reach reach, Warp& lead) {
  const Tag<U32> d;
  const std::size_t output = op.slots[0];
  const std::size_t input = op.slots[1];
  const auto* const words = reinterpret_cast<const U32*>(reach.array->data + reach.base);
  const U64 readable = (U64{reach.last} + 4 + reach.array->slack) / 4;
  for (Warp& warp : EachWarp(lead)) {
    const Address* const addresses = warp.lanes<Address>(input);
    const LaneMask active = warp.active;
    PerLane<U32> result;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
      const LaneMask lanes = lanes_of_vector(active, i);
      // Rotated, a misaligned offset is a large one.
      const Words indices = hn::RotateRight<2>(measure_from(addresses + i, reach.origin));
      const auto is_valid = hn::Lt(indices, hn::Set(d, reach.last / 4 + 1));
      if ((lanes & ~lane_mask(d, is_valid, 0)) != 0) [[unlikely]] {
        return &warp;
      }
      const auto first =
          static_cast<U32>(addresses[i + (lanes == 0 ? 0 : first_lane(lanes))] - reach.origin);
      hn::Store(lanes == 0 ? indices
                           : gather(words, readable, hn::IfThenElseZero(is_valid, indices), lanes,
                                    first / 4),
                d, &result[i]);
    }
    commit(warp.lanes<U32>(output), result, active);
  }
  return nullptr;
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
