#pragma once

#include "backends/cpu/decode/routine.h"

namespace kc::cpu {

/// Drops unreachable blocks and orders the rest so that each comes after all that lead to it, and
/// each loop is in one piece with one jump back at its end. Running a warp's earliest lanes
/// first then holds the others at the place where their paths join.
void order_blocks(Routine& routine);

}  // namespace kc::cpu
