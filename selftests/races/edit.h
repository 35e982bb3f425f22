#pragma once

#include <functional>

#include "selftests/races/dice.h"
#include "selftests/races/sketch.h"

namespace kc::race_test {

/// Changes it until no schedule has a race.
Sketch repair(Sketch sketch, Dice& dice);

/// Removes or weakens one synchronisation, or changes one stored value. Prefers one that matters.
Sketch weaken(const Sketch& sketch, Dice& dice);

/// Fewer steps and threads, for as long as it still `fails`.
Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& fails);

}  // namespace kc::race_test
