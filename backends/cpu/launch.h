#pragma once

#include <kernelcheck/backend.h>

#include <atomic>

#include "backends/cpu/checks/stage_races.h"
#include "backends/cpu/machine/code.h"
#include "backends/cpu/screen/screen.h"
#include "framework/core/byte_ranges.h"

namespace kc::cpu {

/// What passes between one stage's launch and its pipeline.
struct Handover {
  std::vector<bool>
      is_contested;  ///< By buffer: a stage that may run at the same time uses it too.
  // The launch sets these.
  std::vector<LineFootprint> footprints;  ///< In the contested buffers.
  std::vector<ByteRanges> undefined;      ///< By buffer, for those that it may write.
};

/// Runs one kernel on the virtual GPU: through the screen, and with every check if that is in
/// doubt.
class Launcher {
 public:
  explicit Launcher(Code code, bool screens = true)
      : code_(std::move(code)), screen_(code_), screens_(screens) {}

  Execution launch(const Call& call, const Invocation& invocation, const RunOptions& options,
                   Handover* handover = nullptr) const;

  // Its two halves.

  /// `shards` is as in `Screen::Request`.
  std::optional<Execution> screen(const Call& call, const Invocation& invocation,
                                  const RunOptions& options, Handover* handover = nullptr,
                                  int shards = 0) const;
  /// `seconds_spent` count towards the timeout.
  Execution check(const Call& call, const Invocation& invocation, const RunOptions& options,
                  Handover* handover = nullptr, double seconds_spent = 0) const;

 private:
  Code code_;
  Screen screen_;
  bool screens_;
  /// Saves later launches a false start. It changes no result.
  mutable std::atomic<bool> logs_reads_ = false;
};

}  // namespace kc::cpu
