#pragma once

#include <kernelcheck/backend.h>

#include <string>

#include "selftests/benchmarks/workloads.h"

namespace kc::benchmarks {

struct Measurement {
  std::string workload;
  int size = 0;
  double kernel_ms = 0;
  double execute_ms = 0;   ///< From call to result.
  std::size_t digest = 0;  ///< Of the output's bits.
};

/// Medians over the launches that fit in `budget_ms`, and at least one. Throws `Error` on a
/// finding, a wrong answer, or one that changes between launches.
Measurement measure(Device& device, const Workload& workload, int size, double budget_ms);

}  // namespace kc::benchmarks
