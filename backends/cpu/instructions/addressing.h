#pragma once

#include <optional>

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

inline Target target_of(const Op& op, const Warp& warp, const std::byte* addresses, int lane) {
  const std::uint64_t base = op.wide_address
                                 ? reinterpret_cast<const std::uint64_t*>(addresses)[lane]
                                 : reinterpret_cast<const std::uint32_t*>(addresses)[lane];
  const std::uint64_t address = base + op.immediate;
  return resolve(*warp.block, op.space,
                 op.wide_address ? address : static_cast<std::uint32_t>(address));
}

/// For when the first of `lanes` cannot do its access as things are. Makes read-only buffers
/// writable where `op` writes to them, halts on a misaligned address, and reports the lanes that
/// are astray. Returns those.
LaneMask reject_strays(const Op& op, Warp& warp, const std::byte* addresses, LaneMask lanes);

/// Finds the access of the first of `lanes`, and of those that are near it in the same array.
/// `access.lanes` leaves out each lane that is astray, and may be empty.
using Locator = void (*)(const Op& op, const Warp& warp, const std::byte* addresses, LaneMask lanes,
                         bool writes, Access& access);

/// Calls `perform(access)` until every active lane is done. Returns the lanes that were astray.
template <class Perform>
[[gnu::always_inline]] inline LaneMask for_each_access(const Op& op, Warp& warp,
                                                       std::uint32_t address_slot, bool writes,
                                                       Locator locate, Perform perform) {
  const std::byte* const addresses = warp.registers + address_slot;
  LaneMask strays = 0;
  LaneMask pending = warp.active;
  do {
    Access access;  // NOLINT(cppcoreguidelines-pro-type-member-init): `locate` fills it.
    locate(op, warp, addresses, pending, writes, access);
    if (has_lane(access.lanes, first_lane(pending))) [[likely]] {
      perform(access);
      pending &= ~access.lanes;
    } else {
      strays |= reject_strays(op, warp, addresses, pending);
      pending &= ~strays;
    }
  } while (pending != 0);
  return strays;
}

}  // namespace kc::cpu
