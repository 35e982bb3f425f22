#pragma once

#include "backends/cpu/machine/warp.h"

namespace kc::cpu {

/// `bar.sync`, `bar.arrive` and `bar.red.popc`. The inputs are the barrier's number, its thread
/// count (0 for the whole block) and, where there is an output, the predicate to count.
const Op* wait_at_barrier(const Op& op, Warp& warp);

/// For a warp that cannot run: once all its lanes are at one barrier, it arrives there.
/// True if it only arrived, and may go on.
bool complete_arrival(Warp& warp);

/// For a warp whose last lane has exited. Barriers stop waiting for it.
void retire(Warp& warp);

}  // namespace kc::cpu
