#include "backends/cpu/screen/equal_stores.h"

#include <cstring>

namespace kc::cpu {

bool stores_same_value(std::span<const Access> stores, int lane, std::uint32_t granule, int shift) {
  const Access& own = stores.back();
  const std::uint32_t offset = own.offsets[lane];
  const std::uint32_t part = (granule << shift) - offset;
  const auto value_of = [&](const Access& store, int each) {
    return store.values + std::size_t{store.size} * each + part;
  };
  const auto is_like = [&](const std::byte* before) {
    return std::memcmp(before, value_of(own, lane), std::size_t{1} << shift) == 0;
  };
  // The stores have one size and are aligned to it, so two overlap only at the same offset.
  LaneMask earlier = first_lanes(lane);
  for (auto store = stores.rbegin(); store != stores.rend(); ++store, earlier = kAllLanes) {
    for (LaneMask rest = store->lanes & earlier; rest != 0;) {
      const int other = static_cast<int>(std::bit_width(rest)) - 1;
      if (store->offsets[other] == offset) return is_like(value_of(*store, other));
      rest ^= lane_bit(other);
    }
  }
  return is_like(own.array->data + own.offset_of(lane) + part);
}

}  // namespace kc::cpu
