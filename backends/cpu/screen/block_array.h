#pragma once

#include <span>

#include "backends/cpu/machine/gang.h"
#include "backends/cpu/machine/memory.h"
#include "backends/cpu/screen/marks.h"
#include "backends/cpu/screen/plan.h"

namespace kc::cpu {

/// What the screen knows of a shared or local array. A granule that the running block has not
/// marked as written is undefined. So is all of one that has any undefined bit.
///
/// Between two barriers, most arrays are only written, only read or only updated by atomics. Until
/// that fails for an array, its reads and updates go unmarked.
struct BlockArray {
  BlockArray(Array& array, std::size_t threads, Lessons::OfArray& array_lessons)
      : memory(&array),
        bytes(array.thread_stride != 0 ? array.thread_stride * threads : array.size),
        is_private(array.space == Space::local),
        marks_all(array_lessons.needs_marks && !is_private),
        lessons(&array_lessons) {}

  void start_phase() {
    is_written = has_unmarked_reads = has_unmarked_updates = memory->has_quiet_loads = false;
  }

  Array* memory;
  std::size_t bytes;
  bool is_private;
  bool marks_all;
  Lessons::OfArray* lessons;

  int shift = -1;  ///< A granule has `1 << shift` bytes. The first access sets it.
  Marks writes;
  Marks reads;
  std::size_t defined = 0;  ///< Granules. Those of a copy in flight are not.

  // Since the last barrier.
  bool is_written = false;
  bool has_unmarked_reads = false;
  bool has_unmarked_updates = false;
};

/// By warp of the gang: the lanes that store undefined bits, or that turn out to load them.
using UndefinedLanes = std::array<LaneMask, kMostInGang>;

/// For a gang's accesses, as `Observer::on_accesses` gets them. Returns whether it has put any
/// lane in `undefined`. Throws `Doubt` or `Retry`.
bool screen_block_array(BlockArray& array, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses, UndefinedLanes& undefined);

/// Makes an asynchronous store that `warp` has waited for a plain one, at this moment.
void land_copy(BlockArray& array, const MarkClock& clock, Warp& warp, const Access& store);

}  // namespace kc::cpu
