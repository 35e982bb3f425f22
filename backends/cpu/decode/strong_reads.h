#pragma once

#include "backends/cpu/decode/register_pool.h"

namespace kc::cpu {

/// Sets `is_reduction`, `is_tested` and `is_awaited`. A thread that does not act on what it reads
/// cannot be waiting for it, and so gains no order from the luck of coming second.
void classify_strong_reads(Routine& routine, const RegisterPool& pool);

}  // namespace kc::cpu
