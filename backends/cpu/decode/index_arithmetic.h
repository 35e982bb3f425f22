#pragma once

#include "backends/cpu/decode/register_pool.h"
#include "backends/cpu/instructions/table.h"

namespace kc::cpu {

/// Computes a routine's indices and addresses in fewer and narrower ops, with the same results.
/// The blocks must be in order. What this makes unnecessary stays, for the simplifier to remove.
void shorten_index_arithmetic(Routine& routine, const Table& table, RegisterPool& pool);

}  // namespace kc::cpu
