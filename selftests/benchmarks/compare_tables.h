#pragma once

#include <map>
#include <string>

#include "selftests/benchmarks/contenders.h"

namespace kc::benchmarks {

/// By contender. It has "cpu".
using Columns = std::map<std::string, Column>;

/// Each kernel's times and ratios, then how the ratios stand against their targets.
void print_times(const Job& job, const Columns& columns);

/// One for each of `kernels`.
void print_footprints(const Words& kernels, const std::vector<Footprint>& footprints);

}  // namespace kc::benchmarks
