#pragma once

#include <kernelcheck/backend.h>

#include "selftests/benchmarks/workloads.h"

// Both functions throw `Error` on a finding or a wrong answer.

namespace kc::benchmarks {

struct Times {
  double kernel_ms = 0;
  double execute_ms = 0;   ///< From call to result.
  std::size_t digest = 0;  ///< Of the output's bits, which must be the same in every launch.
};

/// Medians over the launches that fit in `budget_ms`, after an untimed one. That one is the only
/// one when it takes over a second, or there is no budget.
Times measure_times(Device& device, const Problem& problem, const RunOptions& options,
                    double budget_ms);

struct Footprint {
  double buffers_mb = 0;
  double peak_mb = 0;  ///< Of the whole process, with the test's tensors, less the expected answer.
};

/// Of one launch, which should be the first of its process.
Footprint measure_footprint(Device& device, const Problem& problem);

}  // namespace kc::benchmarks
