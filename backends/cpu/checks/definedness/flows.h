#pragma once

#include "backends/cpu/checks/definedness/register_shadow.h"

/// How undefined bits pass through ops. A result is defined wherever its defined inputs decide it.
namespace kc::cpu {

/// For an op that works on each lane alone. `dirty` are the active lanes with an undefined input.
void propagate_per_lane(const Warp& warp, const Op& op, LaneMask dirty, RegisterShadow& shadow);

void propagate_shuffle(const Warp& warp, const Op& op, RegisterShadow& shadow, Origins& origins);

/// For `Role::ballot` and `Role::reduce`.
void propagate_across_lanes(const Warp& warp, const Op& op, RegisterShadow& shadow);

/// The undefined bits of what an atomic leaves in memory.
std::uint64_t undefined_after_atomic(const Warp& warp, const Op& op, int lane,
                                     const RegisterShadow& shadow, std::uint64_t old_value,
                                     std::uint64_t old_undefined);

/// Of the first input that has undefined bits in `lane`; zero if none has.
Origin first_origin(const Op& op, int lane, const RegisterShadow& shadow);

}  // namespace kc::cpu
