#pragma once

#include "backends/cpu/checks/definedness/register_shadow.h"

namespace kc::cpu {

/// For `Role::product` and `Role::permute`. An element of a product depends on one row of A and one
/// column of B, so the garbage in a tile's unused rows stays in those rows.
void propagate_through_matrices(const Op& op, RegisterShadow& shadow);

}  // namespace kc::cpu
