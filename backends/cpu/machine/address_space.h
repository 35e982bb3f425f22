#pragma once

#include <cstdint>

#include "framework/ptx/syntax.h"

/// Every array has a slot of addresses to itself and sits in the middle of it, so that an overrun
/// in either direction lands in nothing, and still tells which array was meant.
///
/// A global address is its own generic address. The other spaces are small enough for 32-bit
/// addresses, and each has a window among the generic ones.
namespace kc::cpu {

using ptx::Space;

inline constexpr int kSpaceCount = static_cast<int>(Space::param) + 1;
inline constexpr int kWindowBits = 40;
inline constexpr int kSmallSlotBits = 22;
inline constexpr std::uint64_t kFirstGlobalSlot = 16;
/// Slot 0 stays empty, for null pointers.
inline constexpr std::uint64_t kFirstSmallSlot = 1;
inline constexpr std::uint64_t kMaxSharedArrays = (1 << (32 - kSmallSlotBits)) - kFirstSmallSlot;

/// What turns an address in `space` into a generic one.
constexpr std::uint64_t window_of(Space space) {
  return space > Space::global ? static_cast<std::uint64_t>(space) << kWindowBits : 0;
}

constexpr Space space_of(std::uint64_t generic_address) {
  const std::uint64_t window = generic_address >> kWindowBits;
  const bool is_small = window > static_cast<int>(Space::global) && window < kSpaceCount;
  return is_small ? static_cast<Space>(window) : Space::global;
}

/// Of the first byte of the `index`th array of `space`, within that space.
constexpr std::uint64_t address_of(Space space, std::uint64_t index) {
  return space == Space::global ? (2 * (kFirstGlobalSlot + index) + 1) << (kWindowBits - 1)
                                : (2 * (kFirstSmallSlot + index) + 1) << (kSmallSlotBits - 1);
}

/// Of the module's `index`th function. It is in no array's slot.
constexpr std::uint64_t address_of_function(std::uint64_t index) { return 16 * (1 + index); }

/// The inverse of `address_of`, for any address in the slot. Huge below the first slot.
constexpr std::uint64_t index_at(Space space, std::uint64_t address) {
  return space == Space::global ? (address >> kWindowBits) - kFirstGlobalSlot
                                : (address >> kSmallSlotBits) - kFirstSmallSlot;
}

}  // namespace kc::cpu
