#pragma once

#include "selftests/instructions/form.h"

namespace kc::isa {

/// A is m by k, B is k by n, and C and D are m by n.
struct MatrixShape {
  int m = 0;
  int n = 0;
  int k = 0;
};

/// From the word such as "m16n8k16" in `opcode`.
MatrixShape shape_in(const std::string& opcode);

/// Where a matrix's element is among all of its operand's elements in the warp.
using Placement = std::function<int(char operand, int row, int column)>;

/// What the ISA allows for one element of A * B + C.
Expected product_element(const Query& q, int depth, const Placement& place, int row, int column);

}  // namespace kc::isa
