#pragma once

#include "selftests/races/dice.h"
#include "selftests/races/sketch.h"

namespace kc::race_test {

/// A few of the idioms that kernels synchronise by, over the same memory. It usually races.
Sketch generate(Dice& dice);

}  // namespace kc::race_test
