#pragma once

#include <map>
#include <string>

#include "selftests/races/sketch.h"

namespace kc::race_test {

/// Everything that the generator should produce, and whether some thread of `sketch` does it.
std::map<std::string, bool> features_of(const Sketch& sketch);

}  // namespace kc::race_test
