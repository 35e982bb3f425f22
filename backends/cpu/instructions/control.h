#pragma once

#include "backends/cpu/machine/warp.h"

/// The handlers that have no use for SIMD.
namespace kc::cpu {

const Op* jump(const Op& op, Warp& lead);
/// Each lane takes the target that its input numbers.
const Op* jump_through_table(const Op& op, Warp& warp);
/// Its output is where to return to, and its target the function.
const Op* call_function(const Op& op, Warp& warp);
/// Its input is a function's address instead.
const Op* call_through_pointer(const Op& op, Warp& warp);
/// Halts if its input, the top of a call stack, is past its immediate.
const Op* check_stack(const Op& op, Warp& warp);
/// Halts if its input, the bytes that `cp.async` reads, is past its immediate, those that it
/// writes.
const Op* check_copy_size(const Op& op, Warp& warp);
const Op* return_to_caller(const Op& op, Warp& warp);
const Op* exit_threads(const Op& op, Warp& lead);
const Op* trap(const Op& op, Warp& warp);

/// Runs the op's `inner` handler in the rounding mode that its immediate names.
const Op* with_rounding_mode(const Op& op, Warp& warp);
const Op* undefine(const Op& op, Warp& warp);
const Op* read_active_mask(const Op& op, Warp& warp);
/// Counts work, not time, so that a run repeats exactly.
const Op* read_clock(const Op& op, Warp& warp);
/// A thread that polls comes after every release that it finds, and could find one too many.
/// This comes before each release, and lets the others run first.
const Op* pause_before_release(const Op& op, Warp& warp);
const Op* give_way(const Op& op, Warp& warp);
const Op* fence(const Op& op, Warp& warp);
/// An asynchronous copy is done at once, so these two only tell the observers.
const Op* commit_copies(const Op& op, Warp& warp);
const Op* await_copies(const Op& op, Warp& warp);

}  // namespace kc::cpu
