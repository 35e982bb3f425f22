#pragma once

#include <string_view>

#include "backends/cpu/decode/opcode.h"
#include "backends/cpu/machine/fragments.h"

/// Which lane holds which element of a matrix. For `mma` the ISA says. For `wmma` it does not, and
/// these extend the layouts of `mma` by tiles of 8 by 8.
namespace kc::cpu {

struct MatrixShape {
  int m;
  int n;
  int k;
};

enum class MatrixRole : std::uint8_t { a, b, c };

/// These two throw `UnknownInstruction` when the opcode has none that PTX knows.
MatrixShape take_shape(Opcode& opcode);
MatrixElement take_element(Opcode& opcode);

/// A lane's first element is in row `lane / 4` of A and C, and in that column of B. Throws
/// `UnknownInstruction` unless the shape fills whole registers.
Fragment tiled_fragment(MatrixRole role, const MatrixShape& shape, MatrixElement element);

/// For `mma.m8n8k4` on f16, where each 8 lanes compute a product of their own.
Fragment quad_pair_fragment(MatrixRole role, MatrixElement element, bool is_row_major);

/// From 16-byte rows, lane `8 * i + r` holding row `r` of matrix `i`, to one register a matrix.
Permutation rows_to_fragments(int matrices, bool transposes);
Permutation fragments_to_rows(int matrices, bool transposes);
Permutation fragment_transposition();

}  // namespace kc::cpu
