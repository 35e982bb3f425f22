#pragma once

#include <boost/container/static_vector.hpp>
#include <string>
#include <unordered_map>

#include "backends/cpu/machine/op.h"
#include "framework/ptx/syntax.h"

namespace kc::cpu {

struct Row {
  Handler run = nullptr;
  Handler run_flushed = nullptr;  ///< For `.ftz`, where the instruction has that form.
  Flow flow = Flow::mixes;
  std::uint8_t cost = 1;  ///< Roughly its time, in units of a simple op.
  /// Only an atomic has these; see `OpInfo`.
  bool commutes = false;
  Update update = nullptr;
  /// Only a per-lane instruction has these.
  ptx::Type result;
  boost::container::static_vector<ptx::Type, 4> inputs;
};

inline Row costing(std::uint8_t cost, Row row) {
  row.cost = cost;
  return row;
}

/// By opcode, less `.ftz`, floating-point `.sat` and any rounding that the host's rounding mode
/// provides. Names that begin with `$` are the pieces that other instructions are decoded into.
using Table = std::unordered_map<std::string, Row>;

/// The table for the best SIMD instructions that this processor has.
Table make_table();

void add_integer_rows(Table& table);
void add_bit_rows(Table& table);
void add_float_rows(Table& table);
void add_half_rows(Table& table);
void add_comparison_rows(Table& table);
void add_conversion_rows(Table& table);
void add_small_conversion_rows(Table& table);
void add_matrix_rows(Table& table);
void add_memory_rows(Table& table);
void add_warp_rows(Table& table);
void add_atomic_rows(Table& table);

}  // namespace kc::cpu
