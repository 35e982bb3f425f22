#pragma once

#include "framework/ptx/syntax.h"

namespace kc::cpu {

/// Compilers merge a function's local arrays into one. This splits it again, so that each array
/// has its own bounds. They take each array's address as `add.u64 d, %SP, offset` and in no other
/// way; a function that uses `%SP` otherwise is left as it is.
void split_stack_frame(ptx::Function& function);

}  // namespace kc::cpu
