#pragma once

#include <algorithm>

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {

/// Where an address leads.
struct Target {
  Space space;
  std::uint64_t address;  ///< Within `space`.
  Array* array;           ///< Null when the address is in no array's slot.

  std::uint64_t offset() const { return address - array->address; }
  bool holds(std::uint64_t size) const {
    return array != nullptr && size <= array->size && offset() <= array->size - size;
  }
};

inline Target resolve(const Block& block, Space space, std::uint64_t address) {
  if (space == Space::generic) {
    space = space_of(address);
    address -= window_of(space);
  } else if (space == Space::shared) {
    address = static_cast<std::uint32_t>(address);
  }
  return {space, address, block.find_array(space, address)};
}

inline std::uint64_t address_in(const Op& op, const std::byte* addresses, int lane) {
  return op.wide_address ? reinterpret_cast<const std::uint64_t*>(addresses)[lane]
                         : reinterpret_cast<const std::uint32_t*>(addresses)[lane];
}

inline Target target_of(const Op& op, const Warp& warp, const std::byte* addresses, int lane) {
  const std::uint64_t address = address_in(op, addresses, lane) + op.immediate;
  return resolve(*warp.block, op.space,
                 op.wide_address ? address : static_cast<std::uint32_t>(address));
}

/// One access stays within this many bytes, so that its offsets fit a gather's 32-bit lanes.
inline constexpr std::uint64_t kAccessWindow = std::uint64_t{1} << 30;

/// The window of an array that one lane's address is in.
struct Reach {
  Array* array = nullptr;    ///< Null if the lane cannot do its access as things are.
  std::uint64_t base = 0;    ///< Where the window starts in the array.
  std::uint64_t origin = 0;  ///< What an address register holds for that place.
  std::uint32_t last = 0;    ///< The last offset in the window at which the access fits.
};

inline Reach reach_of(const Op& op, const Warp& warp, const std::byte* addresses, int lane,
                      bool writes) {
  const Target target = target_of(op, warp, addresses, lane);
  if (!target.holds(op.size) || (writes && !target.array->is_writable)) return {};
  const std::uint64_t base = target.offset() & ~(kAccessWindow - 1);
  const std::uint64_t room = std::min(target.array->size - base, kAccessWindow);
  return {target.array, base, address_in(op, addresses, lane) - (target.offset() - base),
          static_cast<std::uint32_t>(room - op.size)};
}

/// Finds the access of those of `lanes` that are within reach and aligned, unless the first is not.
using Locator = void (*)(const Op& op, const Reach& reach, const Warp& warp,
                         const std::byte* addresses, LaneMask lanes, Access& access);

/// Tells the observers of one access for each of a gang's first warps, and carries them out.
using Performer = void (*)(const Op& op, Warp& lead, std::span<Access> accesses);

/// For a gang whose lanes are not all in one array. Makes read-only buffers writable where `op`
/// writes to them, halts on a misaligned address, and reports the lanes that are astray, which
/// get zeros.
void access_in_parts(const Op& op, Warp& lead, Locator locate, Performer perform);

}  // namespace kc::cpu
