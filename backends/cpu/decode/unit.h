#pragma once

#include <map>
#include <memory>

#include "backends/cpu/decode/call_graph.h"
#include "backends/cpu/decode/call_stack.h"
#include "backends/cpu/machine/fragments.h"

namespace kc::cpu {

/// What the functions of one kernel share while they are decoded.
struct Unit {
  const ptx::Module& module;
  const Table& table;
  Code& code;
  RegisterPool& registers;
  VariableTable& variables;
  const CallGraph& calls;
  std::optional<CallStack> stack;  ///< Only with recursion.
  /// By opcode. An unrolled loop has hundreds alike, and their tables should stay in cache.
  std::map<std::string, std::shared_ptr<const MatrixProduct>> products;
};

}  // namespace kc::cpu
