#pragma once

#include <string>

#include "selftests/races/sketch.h"

namespace kc::race_test {

/// The kernel `k`, which takes the global and the input memory, each of `kMemoryBytes`.
std::string to_ptx(const Sketch& sketch);

/// The step that a line of the PTX belongs to; negative before the first.
int step_at(int line);

}  // namespace kc::race_test
