// Splits an access into vectors of granules. Highway includes this once for each SIMD target.

#include "backends/cpu/machine/memory.h"

#if defined(KC_GRANULES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_GRANULES_INL_H
#undef KC_GRANULES_INL_H
#else
#define KC_GRANULES_INL_H
#endif

#include "backends/cpu/instructions/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

/// One vector of the granules that an access touches. Several lanes may have the same one.
struct Granules {
  Words indices;  ///< From the access's base. All are in the array, and only the active matter.
  Words owners;   ///< The lanes of the warp that touch them.
  LaneMask active;
  U32 lead;     ///< The index of the first active one.
  bool is_row;  ///< Each active one is at `first() + i`, so no two are the same.

  HWY_INLINE S64 first() const { return S64{lead} - first_lane(active); }
};

HWY_INLINE PerLane<U32> spill(Words vector) {
  PerLane<U32> values;
  hn::Store(vector, Tag<U32>(), values.data());
  return values;
}

/// If so, no two of the active ones are the same.
HWY_INLINE bool ascend(const Granules& granules) {
  const Tag<U32> d;
  const Words before = hn::And(hn::Sub(hn::Iota(d, 0), hn::Set(d, 1)),
                               hn::Set(d, static_cast<U32>(hn::Lanes(d)) - 1));
  const Words previous = hn::TableLookupLanes(granules.indices, hn::IndicesFromVec(d, before));
  // From just after the first active lane to the last, whether they are active or not.
  const LaneMask between =
      first_lanes(std::bit_width(granules.active)) & ~first_lanes(first_lane(granules.active) + 1);
  return (between & ~lane_mask(d, hn::Lt(previous, granules.indices), 0)) == 0;
}

// Each lane has `1 << spread` granules, and this takes a vector of them from `position` on.
HWY_INLINE Granules spread_granules(const Access& access, int shift, int spread, U32 position) {
  const Tag<U32> d;
  const auto count = static_cast<U32>(hn::Lanes(d));
  const Words positions = hn::Add(hn::Iota(d, 0), hn::Set(d, position));
  const Words owners = hn::ShiftRightSame(positions, spread);
  const Words offsets =
      hn::TableLookupLanes(hn::Load(d, &access.offsets[position >> spread & ~(count - 1)]),
                           hn::IndicesFromVec(d, hn::And(owners, hn::Set(d, count - 1))));
  const U32 parts = (1U << spread) - 1;
  Granules granules{
      hn::Add(hn::ShiftRightSame(offsets, shift), hn::And(positions, hn::Set(d, parts))), owners,
      lane_mask(d, hn::TestBit(hn::Set(d, access.lanes) >> owners, hn::Set(d, 1)), 0)};
  if (granules.active == 0) return granules;
  const U32 lead = position + first_lane(granules.active);
  granules.lead = (access.offsets[lead >> spread] >> shift) + (lead & parts);
  return granules;
}

/// Calls `visit(const Granules&)` in the order of the lanes. A granule has `1 << shift` bytes, and
/// a narrower access counts as touching all of it.
template <class Visit>
HWY_INLINE void for_each_vector(const Access& access, int shift, Visit visit) {
  const Tag<U32> d;
  const int spread = std::max(std::countr_zero(access.size) - shift, 0);
  const bool is_in_step =
      access.pattern == Access::Pattern::contiguous && access.size >> shift != 0;
  for (U32 position = 0; position < U32{kWarpSize} << spread; position += hn::Lanes(d)) {
    Granules granules{hn::Zero(d), hn::Zero(d)};
    if (spread == 0) [[likely]] {
      granules.active = lanes_of_vector(access.lanes, position);
      if (granules.active == 0) continue;
      granules.indices = hn::ShiftRightSame(hn::Load(d, &access.offsets[position]), shift);
      granules.owners = hn::Add(hn::Iota(d, 0), hn::Set(d, position));
      granules.lead = access.offsets[position + first_lane(granules.active)] >> shift;
    } else {
      granules = spread_granules(access, shift, spread, position);
      if (granules.active == 0) continue;
    }
    granules.is_row = is_in_step || is_row(granules.indices, granules.active, granules.first());
    visit(granules);
  }
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
