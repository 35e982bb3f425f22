#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/finding.h>

#include <optional>
#include <span>
#include <vector>

namespace kc::benchmarks {

struct ScalingCase {
  const char* name;  ///< What `size` counts.
  std::vector<Call> (*make)(int size);
  int least;
  int usual;
  std::optional<FindingKind> finds{};
  bool times_compiling = false;  ///< From an empty cache.
};

std::span<const ScalingCase> scaling_cases();

}  // namespace kc::benchmarks
