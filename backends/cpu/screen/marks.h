#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backends/cpu/machine/lanes.h"

namespace kc::cpu {

/// The latest write or reads of a granule by the running block: from the top bit down, a time,
/// four flags and a thread. Marks from before the block's start count as none, so none is cleared.
using Mark = std::int32_t;

inline constexpr Mark kMarkLane = kWarpSize - 1;
inline constexpr Mark kMarkWarp = 1023 - kMarkLane;
inline constexpr Mark kSeveralLanes = 1 << 10;
inline constexpr Mark kSeveralWarps = 1 << 11;
/// Of a write: the granule has held another value since the last barrier.
inline constexpr Mark kRewritten = 1 << 12;
/// Of a write: some of what it stored was undefined.
inline constexpr Mark kUndefined = 1 << 13;
inline constexpr Mark kTick = 1 << 14;
/// The flags of atomic updates, which no write has.
inline constexpr Mark kUpdated = kSeveralLanes | kSeveralWarps | kRewritten;
/// What no barrier settles: reads by an earlier block, or a copy that nobody has waited for.
inline constexpr Mark kUnsettled = INT32_MAX;

/// The times that a block's threads come after.
class MarkClock {
 public:
  Mark now() const { return now_; }
  Mark block_start() const { return block_start_; }
  Mark floor() const { return floor_; }  ///< The time of the block's latest barrier.
  Mark floor_of(int warp) const { return warp_floors_[warp]; }

  void start_block() { block_start_ = floor_ = now_ += kTick; }
  void pass_barrier() { floor_ = now_ += kTick; }
  /// One that finds no time left orders nothing.
  void pass_warp_barrier(int warp) {
    if (now_ < INT32_MAX - 4 * kTick) warp_floors_[warp] = now_ += kTick;
  }

  /// If so, at the next barrier or block, `rewind` it after every mark has been `rewound`.
  bool is_late() const { return now_ > INT32_MAX / 2; }
  Mark rewound(Mark mark) const {
    return mark == kUnsettled ? mark : mark >= block_start_ ? kTick | (mark & kUndefined) : 0;
  }
  void rewind() { *this = {}; }

 private:
  Mark now_ = kTick;
  Mark block_start_ = kTick;
  Mark floor_ = kTick;
  std::array<Mark, kWarpSize> warp_floors_{};
};

/// A mark for each of some granules. Whole vectors may hang over either end.
class Marks {
 public:
  static constexpr std::size_t kMargin = 2 * kWarpSize;

  std::size_t size() const { return size_; }
  Mark* data() { return marks_.data() + kMargin; }
  void resize(std::size_t size) { marks_.resize((size_ = size) + 2 * kMargin); }
  void reserve(std::size_t size) { marks_.reserve(size + 2 * kMargin); }
  void rewind(const MarkClock& clock) {
    for (Mark& mark : marks_) mark = clock.rewound(mark);
  }

 private:
  std::size_t size_ = 0;
  std::vector<Mark> marks_;
};

}  // namespace kc::cpu
