#pragma once

#include <span>

#include "backends/cpu/machine/memory.h"

namespace kc::cpu {

/// Whether the `lane`th lane of the last of `stores`, none of which has had its effect, leaves a
/// granule of `1 << shift` bytes as it finds it. `granule` counts from the access's base.
bool stores_same_value(std::span<const Access> stores, int lane, std::uint32_t granule, int shift);

}  // namespace kc::cpu
