#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "backends/cpu/machine/code.h"

namespace kc::cpu {

/// What the screen needs to know of a kernel's code.
struct ScreenPlan {
  /// Nothing if anything but a barrier may order its threads, or if it reads a clock.
  static std::optional<ScreenPlan> of(const Code& code);

  /// Whether outputs may depend on the order of its atomics.
  bool order_matters = false;
  bool allows_lockstep = true;
  /// Nothing uses what its atomics on global memory return, so they can be applied later.
  bool allows_deferring = true;
  /// An analysis gathers the parts of a short copy, for which one warp must make them in a row.
  bool has_copies = false;
  /// The bytes of its narrowest store or atomic that may be in global memory.
  std::uint32_t narrowest_global_write = 16;
};

/// The shortcuts that earlier attempts had to give up. They change no result.
class Lessons {
 public:
  struct OfArray {
    /// Each access needs a mark.
    std::atomic<bool> needs_marks = false;
    /// Of a variable in global memory, which is most often a table.
    std::atomic<bool> is_written = false;
    /// Of a block's own array: a store was narrower than the first access. Zero if none was.
    std::atomic<std::uint8_t> narrowest_write = 0;
  };

  OfArray& of(Space space, std::size_t index) {
    return arrays_[static_cast<int>(space)][index % kKept];
  }

  /// Its atomics stay in order only if its warps and blocks run one after another.
  std::atomic<bool> needs_turns = false;

 private:
  static constexpr std::size_t kKept = 32;  ///< Further arrays share, which is only slower.

  std::array<std::array<OfArray, kKept>, kSpaceCount> arrays_;
};

}  // namespace kc::cpu
