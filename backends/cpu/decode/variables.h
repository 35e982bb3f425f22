#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "backends/cpu/machine/code.h"
#include "framework/ptx/syntax.h"

namespace kc::cpu {

/// Gives the variables that a kernel mentions their slots. Headers add hundreds that it does not.
class VariableTable {
 public:
  VariableTable(const ptx::Module& module, Code& code);

  /// At the module's scope; null if there is none.
  const ptx::Variable* find(std::string_view name) const;
  /// Within the variable's space. Throws `Unsupported` for one that cannot be given memory.
  std::uint64_t address_of(const ptx::Variable& variable);
  /// Nothing if the module has no function of that name.
  std::optional<std::uint64_t> function_address(std::string_view name) const;
  /// Of an array that PTX does not declare.
  std::uint64_t add(Space space, Variable variable);
  /// The shared memory that the driver sets aside for cooperative groups.
  std::uint64_t reserved_shared_address();

  /// The counter that the driver provides for `grid.sync()`.
  std::uint64_t grid_barrier_address();

  /// Writes the addresses that initialisers hold. Call it last.
  void finish();

 private:
  const ptx::Module& module_;
  Code& code_;
  std::unordered_map<std::string_view, const ptx::Variable*> by_name_;
  std::unordered_map<const ptx::Variable*, std::uint64_t> addresses_;
  std::vector<const ptx::Variable*> unfinished_;
  std::optional<std::uint64_t> grid_barrier_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace kc::cpu
