#pragma once

#include "backends/cpu/machine/warp.h"

/// A collective runs once all the live lanes of its member mask have reached one of the same kind
/// with the same mask. Since sm_70 that need not be the same instruction.
namespace kc::cpu {

/// Each lane's member mask.
inline const LaneMask* member_masks(const Op& op, const Warp& warp) {
  return warp.lanes<LaneMask>(op.info->inputs.back().slot);
}

/// Runs the op's `inner` handler if all members are active, and otherwise parks the lanes.
const Op* meet_members(const Op& op, Warp& warp);

/// For a warp that cannot run: runs each collective whose members all wait. True if there was one.
bool complete_collectives(Warp& warp);

/// The `inner` handler of `bar.warp.sync`.
const Op* warp_barrier(const Op& op, Warp& warp);
}  // namespace kc::cpu
