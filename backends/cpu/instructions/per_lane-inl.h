// Applies a pure function across a warp. Highway includes this once for each SIMD target.

#include <cstring>
#include <string>
#include <utility>

#include "backends/cpu/instructions/scalars.h"
#include "backends/cpu/instructions/table.h"
#include "backends/cpu/machine/gang.h"

#if defined(KC_PER_LANE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_PER_LANE_INL_H
#undef KC_PER_LANE_INL_H
#else
#define KC_PER_LANE_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kWarpSize>;

/// The part of `lanes` that the vector starting at lane `first` covers.
template <class D>
HWY_INLINE auto vector_mask(D d, LaneMask lanes, std::size_t first) {
  const U64 bits = lanes >> first;
  return hn::LoadMaskBits(d, reinterpret_cast<const U8*>(&bits));
}

template <class D>
HWY_INLINE LaneMask lane_mask(D d, hn::Mask<D> mask, std::size_t first) {
  U64 bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<U8*>(&bits));
  return static_cast<LaneMask>(bits << first);
}

HWY_INLINE LaneMask nonzero_lanes(const U32* values) {
  const Tag<U32> d;
  LaneMask zeros = 0;
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    zeros |= lane_mask(d, hn::Eq(hn::Load(d, values + i), hn::Zero(d)), i);
  }
  return ~zeros;
}

/// Writes `lanes` of the register, and leaves the rest: they belong to other paths.
template <class T>
HWY_INLINE void commit(T* destination, const PerLane<T>& result, LaneMask lanes) {
  const Tag<T> d;
  if (lanes == kAllLanes) [[likely]] {
    // Unrolled, or GCC makes it a memcpy, and `result` takes a trip through the stack.
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
      hn::Store(hn::Load(d, &result[i]), d, destination + i);
    }
    return;
  }
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    hn::Store(hn::IfThenElse(vector_mask(d, lanes, i), hn::Load(d, &result[i]),
                             hn::Load(d, destination + i)),
              d, destination + i);
  }
}

template <auto Function, class Signature = decltype(Function)>
struct PerLaneOp;

template <auto Function, class Result, class... Inputs>
struct PerLaneOp<Function, Result (*)(Inputs...)> {
  static HWY_INLINE Result flushed(Inputs... inputs) { return flush(Function(flush(inputs)...)); }

  template <std::size_t... Index>
  static HWY_INLINE void apply(const Op& op, Warp& lead, std::index_sequence<Index...>) {
    // Copied, since for all that the compiler knows, a store to a register changes them.
    const std::size_t output = op.slots[0];
    const std::array<std::size_t, sizeof...(Index)> inputs{op.slots[1 + Index]...};
    Warp* warp = &lead;
    do {
      std::byte* const registers = warp->registers;
      const LaneMask active = warp->active;
      warp = warp->follower;
      PerLane<Lane<Result>> result;
      for (int lane = 0; lane < kWarpSize; ++lane) {
        result[lane] = to_lane(Function(from_lane<Inputs>(
            reinterpret_cast<const Lane<Inputs>*>(registers + inputs[Index])[lane])...));
      }
      commit(reinterpret_cast<Lane<Result>*>(registers + output), result, active);
    } while (warp != nullptr);
  }

  static HWY_FLATTEN const Op* run(const Op& op, Warp& warp) {
    apply(op, warp, std::index_sequence_for<Inputs...>());
    return &op + 1;
  }

  static Row row(Flow flow) {
    return {
        .run = run, .flow = flow, .result = type_of<Result>(), .inputs = {type_of<Inputs>()...}};
  }
};

/// The row for `Function`, which must be safe to call with any values: it also sees the lanes
/// that are not active.
template <auto Function>
Row per_lane(Flow flow = Flow::mixes) {
  return PerLaneOp<Function>::row(flow);
}

/// Likewise, with a `.ftz` form if `T` is `float`.
template <auto Function, class T = float>
Row per_lane_with_ftz(Flow flow = Flow::mixes) {
  Row row = per_lane<Function>(flow);
  if constexpr (std::same_as<T, float>) {
    row.run_flushed = PerLaneOp<&PerLaneOp<Function>::flushed>::run;
  }
  return row;
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
