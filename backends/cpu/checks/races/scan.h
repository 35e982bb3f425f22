#pragma once

#include "backends/cpu/checks/races/access_sets.h"
#include "backends/cpu/checks/races/read_log.h"

/// The race check's work on a whole warp at once.
namespace kc::cpu {

/// Lane `i`'s cell is at `first + (offsets[i] >> shift)`, or if contiguous at `first + i`.
struct Footprint {
  std::size_t first;
  const std::uint32_t* offsets;
  int shift;
  bool is_contiguous;

  std::size_t cell_of(int lane) const {
    return first + (is_contiguous ? lane : offsets[lane] >> shift);
  }
};

/// Which accesses a warp plainly comes after. Each is a stamp with only a time.
struct Horizon {
  Stamp expiry;     ///< Cells before this are empty.
  Stamp own_since;  ///< Cells from here on are the block's own.
  Stamp block_floor;
  Stamp warp_floor;
  Stamp first_thread;  ///< A stamp with only the warp's first thread.
};

struct Scan {
  LaneMask occupied;
  LaneMask unsettled;  ///< Those whose cell may hold an access that the lane does not come after.
};

struct Scanner {
  Scan (*scan)(const Cell* cells, const Footprint& footprint, const Horizon& horizon);
  /// Gives each of `lanes` its own stamp, where that is the later one. Leaves out, and returns,
  /// each lane whose cell an earlier lane took.
  LaneMask (*stamp)(Cell* cells, const Footprint& footprint, LaneMask lanes, Stamp stamp);
  /// Covers the access, which is to shared memory.
  Span (*span_of)(const Access& access);
};

/// For the best SIMD instructions that this processor has.
Scanner make_scanner();

}  // namespace kc::cpu
