#pragma once

#include <kernelcheck/backend.h>

#include <atomic>

#include "backends/cpu/machine/code.h"

namespace kc::cpu {

/// Runs one kernel on the virtual GPU, with every check.
class Launcher {
 public:
  explicit Launcher(Code code) : code_(std::move(code)) {}

  Execution launch(const Call& call, const Invocation& invocation, const RunOptions& options) const;

 private:
  Code code_;
  /// Saves later launches a false start. It changes no result.
  mutable std::atomic<bool> logs_reads_ = false;
};

}  // namespace kc::cpu
