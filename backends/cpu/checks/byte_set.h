#pragma once

#include "backends/cpu/checks/bit_set.h"
#include "backends/cpu/machine/memory.h"

namespace kc::cpu {

/// One bit for each byte of a buffer.
class ByteSet : public BitSet {
 public:
  using BitSet::BitSet;
  using BitSet::insert;

  /// Returns whether any of the bytes is new.
  bool insert(const Access& access) {
    if (access.pattern == Access::Pattern::contiguous && access.lanes == kAllLanes) {
      return insert(access.offset_of(0), access.offset_of(kWarpSize - 1) + access.size).has_new;
    }
    // An aligned access lies within one word.
    const std::uint64_t bits = (std::uint64_t{1} << access.size) - 1;
    std::uint64_t added = 0;
    for (const int lane : EachLane(access.lanes)) {
      std::uint64_t& word = word_of(access.offset_of(lane));
      const std::uint64_t own = bits << access.offset_of(lane) % 64;
      added |= own & ~std::exchange(word, word | own);
    }
    return added != 0;
  }
};

}  // namespace kc::cpu
