#include "backends/cpu/instructions/table.h"

namespace kc::cpu {

Table make_table() {
  Table table;
  for (const auto add_rows : {add_integer_rows, add_bit_rows, add_float_rows, add_half_rows,
                              add_comparison_rows, add_conversion_rows, add_small_conversion_rows,
                              add_matrix_rows, add_memory_rows, add_warp_rows, add_atomic_rows}) {
    add_rows(table);
  }
  return table;
}

}  // namespace kc::cpu
