#pragma once

#include <cstring>

#include "backends/cpu/checks/races/scan.h"
#include "backends/cpu/checks/races/shadow.h"

namespace kc::cpu {

/// An access of several granules has a footprint for each.
template <class Visit>
void for_each_footprint(const Shadow& shadow, const Access& access, Visit visit) {
  const int shift = shadow.shift();
  const std::uint32_t granules = access.size >> shift;
  if (granules == 1 && access.pattern == Access::Pattern::contiguous) {
    return visit(Footprint{(access.base + access.start) >> shift, nullptr, shift, true});
  }
  for (std::uint32_t part = 0; part < granules; ++part) {
    visit(Footprint{(access.base >> shift) + part, access.offsets.data(), shift, false});
  }
}

/// What the lane's store puts in `cell`.
inline const std::byte* value_stored(const Shadow& shadow, const Access& access, int lane,
                                     std::size_t cell) {
  return access.values + lane * access.size + ((cell << shadow.shift()) - access.offset_of(lane));
}

/// What `cell` holds once the earlier lanes of a store have had their turn.
inline const std::byte* value_before(const Shadow& shadow, const Access& access, int lane,
                                     std::size_t cell) {
  if (access.values != nullptr && access.pattern != Access::Pattern::contiguous) {
    for (LaneMask before = access.lanes & first_lanes(lane); before != 0;) {
      const int other = static_cast<int>(std::bit_width(before)) - 1;
      before ^= lane_bit(other);
      if (access.offsets[other] == access.offsets[lane])
        return value_stored(shadow, access, other, cell);
    }
  }
  return access.array->data + (cell << shadow.shift());
}

/// Whether the lane's store gives `cell` another value than it has at that point of the access.
inline bool changes_value(const Shadow& shadow, const Access& access, int lane, std::size_t cell) {
  return access.values == nullptr || std::memcmp(value_before(shadow, access, lane, cell),
                                                 value_stored(shadow, access, lane, cell),
                                                 std::size_t{1} << shadow.shift()) != 0;
}

}  // namespace kc::cpu
