#pragma once

#include <functional>

#include "backends/cpu/decode/register_pool.h"
#include "backends/cpu/decode/variables.h"
#include "backends/cpu/instructions/table.h"

namespace kc::cpu {

/// What the functions of one kernel share while they are decoded.
struct Unit {
  const ptx::Module& module;
  const Table& table;
  Code& code;
  RegisterPool& registers;
  VariableTable& variables;
  /// Decodes a function if it has not been yet, and returns the index of its first op.
  std::function<std::size_t(const ptx::Function&)> entry_of;
};

}  // namespace kc::cpu
