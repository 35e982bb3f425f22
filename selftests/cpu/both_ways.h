#pragma once

#include "backends/cpu/instructions/table.h"
#include "backends/cpu/launch.h"
#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {

/// Runs a call through the screen and through the full checks, apart.
class BothWays {
 public:
  /// For the SIMD target that is chosen now.
  BothWays(Call call, const cpu::Table& table);

  struct Verdicts {
    bool is_clean;    ///< By the full checks.
    bool is_cleared;  ///< By the screen.
  };
  /// Fails the test if the screen clears what has a finding, or leaves other bytes or other
  /// undefined bytes. `shards` is as in `Screen::Request`.
  Verdicts run(const RunOptions& options = {}, int shards = 0) const;

 private:
  Call call_;
  cpu::Launcher launcher_;
};

}  // namespace kc::cpu_test
