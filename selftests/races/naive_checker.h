#pragma once

#include <set>
#include <utility>

#include "selftests/races/sketch.h"

namespace kc::race_test {

/// Two steps, the earlier one first.
using StepPair = std::pair<int, int>;

/// What an atomic read sees can depend on the schedule, and so can the order that it gives.
struct Races {
  std::set<StepPair> certain;   ///< Even with the most order that any schedule gives.
  std::set<StepPair> possible;  ///< With only the order that every schedule gives.
};

/// Applies docs/races.md to every pair of accesses to every byte. Shares no code with the detector.
Races find_races(const Sketch& sketch);

}  // namespace kc::race_test
