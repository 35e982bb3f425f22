// Looks up an access's granules in a set. Highway includes this once for each SIMD target.

#include <span>

#include "backends/cpu/checks/bit_set.h"

#if defined(KC_GRANULE_SETS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_GRANULE_SETS_INL_H
#undef KC_GRANULE_SETS_INL_H
#else
#define KC_GRANULE_SETS_INL_H
#endif

#include "backends/cpu/screen/granules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

/// The active granules that are in `set`. `base` is the granule that their indices count from.
HWY_INLINE LaneMask find(const BitSet& set, U64 base, const Granules& granules) {
  if (granules.is_row)
    return set.bits_at(base + granules.lead) << first_lane(granules.active) & granules.active;
  const PerLane<U32> indices = spill(granules.indices);
  LaneMask found = 0;
  for (const int lane : EachLane(granules.active))
    found |= set.contains(base + indices[lane]) ? lane_bit(lane) : 0;
  return found;
}

/// Returns the active granules that were in `set`, or that an earlier lane put there.
HWY_INLINE LaneMask insert(BitSet& set, U64 base, const Granules& granules) {
  if (granules.is_row) {
    const LaneMask found = find(set, base, granules);
    set.insert_bits(base + granules.lead, granules.active >> first_lane(granules.active));
    return found;
  }
  const PerLane<U32> indices = spill(granules.indices);
  LaneMask found = 0;
  for (const int lane : EachLane(granules.active))
    found |= set.insert(base + indices[lane]) ? 0 : lane_bit(lane);
  return found;
}

/// Whether its granules are all those from `first_granule` to before `end_granule`, once each.
HWY_INLINE bool is_one_range(const Access& access, int shift) {
  return access.pattern == Access::Pattern::contiguous && access.lanes == kAllLanes &&
         access.size >> shift != 0;
}
HWY_INLINE U64 first_granule(const Access& access, int shift) {
  return (access.base + access.start) >> shift;
}
HWY_INLINE U64 end_granule(const Access& access, int shift) {
  return first_granule(access, shift) + (access.size >> shift) * kWarpSize;
}

/// How many of the first accesses make one range together; at least one.
HWY_INLINE std::size_t count_joined(std::span<const Access> accesses, int shift) {
  std::size_t count = 1;
  while (count < accesses.size() && is_one_range(accesses[count - 1], shift) &&
         is_one_range(accesses[count], shift) &&
         accesses[count].start == accesses[count - 1].start + kWarpSize * accesses[count].size) {
    ++count;
  }
  return count;
}

// The rest take as many accesses as `count_joined` gives.

HWY_INLINE bool has_any(const BitSet& set, std::span<const Access> joined, int shift) {
  const Access& access = joined.front();
  if (is_one_range(access, shift))
    return set.intersects(first_granule(access, shift), end_granule(joined.back(), shift));
  LaneMask found = 0;
  for_each_vector(access, shift, [&](const Granules& granules) HWY_ATTR {
    found |= find(set, access.base >> shift, granules);
  });
  return found != 0;
}

HWY_INLINE bool has_all(const BitSet& set, std::span<const Access> joined, int shift) {
  const Access& access = joined.front();
  if (is_one_range(access, shift))
    return set.contains(first_granule(access, shift), end_granule(joined.back(), shift));
  LaneMask missing = 0;
  for_each_vector(access, shift, [&](const Granules& granules) HWY_ATTR {
    missing |= granules.active ^ find(set, access.base >> shift, granules);
  });
  return missing == 0;
}

HWY_INLINE BitSet::Insertion insert(BitSet& set, std::span<const Access> joined, int shift) {
  const Access& access = joined.front();
  if (is_one_range(access, shift))
    return set.insert(first_granule(access, shift), end_granule(joined.back(), shift));
  BitSet::Insertion insertion{};
  for_each_vector(access, shift, [&](const Granules& granules) HWY_ATTR {
    const LaneMask found = insert(set, access.base >> shift, granules);
    insertion.has_new |= found != granules.active;
    insertion.has_old |= found != 0;
  });
  return insertion;
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
