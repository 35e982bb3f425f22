#pragma once

#include <span>
#include <string>
#include <vector>

#include "selftests/benchmarks/child.h"
#include "selftests/benchmarks/measure.h"

namespace kc::benchmarks {

/// What to measure: each kernel at each size.
struct Job {
  Words kernels;
  Words sizes{"small", "large"};
  double budget_ms = 200;
};

/// By kernel, then by size.
using Column = std::vector<Times>;

/// Throws `Error`, listing the names, when there is none.
const Workload& find_workload(const std::string& name);
int extent_of(const Workload& workload, const std::string& size);

/// Those of "avx512" and "avx2" that this machine has, or else "native".
Words simd_levels();

// A contender is "cpu", "one-core", "analysis" or "full-checks", which are all the virtual GPU, or
// else "pocl" or "oclgrind". Those two and "one-core" need a process that is set up for them.

Column time_here(const std::string& contender, const std::string& simd, const Job& job);
Column time_in_child(const std::string& contender, const std::string& simd, const Job& job);
Footprint footprint_in_child(const std::string& kernel, const std::string& size);

/// The child's side of the last two. Its contender is "memory" for the last.
void serve_parent(const std::string& contender, const std::string& simd, const Job& job);

}  // namespace kc::benchmarks
