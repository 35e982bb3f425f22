#pragma once

#include <kernelcheck/backend.h>

#include <string>
#include <vector>

namespace kc::benchmarks {

struct Measurement {
  std::string workload;
  int size = 0;
  double kernel_ms = 0;
  double execute_ms = 0;  ///< From call to result.
};

/// Every workload at its small size and, unless `smoke` is set, its large one. Throws `Error` on a
/// finding or a wrong answer.
std::vector<Measurement> measure(Device& device, bool smoke);

}  // namespace kc::benchmarks
