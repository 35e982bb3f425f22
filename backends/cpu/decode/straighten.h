#pragma once

#include "backends/cpu/decode/routine.h"

namespace kc::cpu {

/// Joins each block to the one before it, where that only jumps to it and nothing else does. The
/// blocks must be in order, and stay so.
void join_straight_blocks(Routine& routine);

}  // namespace kc::cpu
