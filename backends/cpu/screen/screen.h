#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/result.h>

#include <memory>
#include <optional>

#include "backends/cpu/machine/device_memory.h"
#include "backends/cpu/screen/plan.h"
#include "framework/core/byte_ranges.h"

namespace kc::cpu {

/// What a launch with no finding leaves.
struct Cleared {
  std::unique_ptr<DeviceMemory> memory;
  std::vector<ByteRanges> undefined;               ///< By buffer, if that was asked for.
  std::shared_ptr<const MemoryAnalysis> analysis;  ///< If the options ask for one.
  double setup_ms = 0;
};

/// Tries to show, quickly and on all cores, that the full checks would find nothing in a launch.
/// The outputs are then the ones that they would give.
class Screen {
 public:
  struct Request {
    const Call& call;
    const Invocation& invocation;
    const Setup& setup;
    bool lists_undefined = false;
    /// If not zero, this many shards take the blocks in turn, on this thread.
    int shards = 0;
  };

  explicit Screen(const Code& code) : code_(code), plan_(ScreenPlan::of(code)) {}

  /// Whether outputs may depend on the order of the kernel's atomics.
  bool order_may_matter() const { return !plan_ || plan_->order_matters; }
  /// Nothing if it is in doubt.
  std::optional<Cleared> run(const Request& request) const;

 private:
  const Code& code_;
  std::optional<ScreenPlan> plan_;
  mutable Lessons lessons_;
};

}  // namespace kc::cpu
