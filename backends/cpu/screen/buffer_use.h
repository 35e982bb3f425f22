#pragma once

#include <span>

#include "backends/cpu/screen/buffer_rules.h"
#include "backends/cpu/screen/mark_pages.h"
#include "backends/cpu/screen/plan.h"

namespace kc::cpu {

/// What one thread of the host knows of a global array.
///
/// In most kernels, a granule is only read, or written once, or belongs to the one thread that
/// reads it and then writes it back. Until that fails for an array, it needs no marks.
struct BufferUse {
  struct Read {
    Mark block_start = 0;
    LaneMask lanes = 0;
    std::uint32_t size = 0;
    bool is_contiguous = false;
    std::uint64_t base = 0;          ///< If contiguous, with its start.
    PerLane<std::uint32_t> offsets;  ///< If not.
  };

  /// A warp's latest few, since loops are unrolled.
  struct Reads {
    std::array<Read, 4> ring;
    std::size_t count = 0;
  };

  BufferUse(const BufferRules& buffer_rules, Lessons::OfArray& array_lessons)
      : rules(&buffer_rules), marks_all(array_lessons.needs_marks), lessons(&array_lessons) {
    if (marks_all) pages = MarkPages(buffer_rules.granules());
  }

  const BufferRules* rules;
  bool marks_all;
  Lessons::OfArray* lessons;
  Touched touched;

  MarkPages pages;
  std::vector<Reads> latest_reads;  ///< By warp.
  bool has_granule_read_twice = false;
};

/// For a gang's accesses, as `Observer::on_accesses` gets them. Throws `Doubt` or `Retry`.
void screen_buffer(BufferUse& use, const MarkClock& clock, Warp& lead,
                   std::span<const Access> accesses);

}  // namespace kc::cpu
