#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "backends/cpu/decode/emitter.h"
#include "backends/cpu/decode/opcode.h"
#include "backends/cpu/decode/unit.h"

namespace kc::cpu {

using ptx::Operand;

/// An emitter that knows a PTX function's names. Throws `Error` on an operand that is malformed.
class FunctionBuilder : public Emitter {
 public:
  FunctionBuilder(Unit& unit, const ptx::Function& function);

  Unit& unit() { return unit_; }
  const ptx::Function& function() const { return function_; }

  /// Makes `instruction` the current one, whose scope names are looked up in.
  void select(const ptx::Instruction* instruction) { instruction_ = instruction; }
  const ptx::Instruction& instruction() const { return *instruction_; }
  /// The current instruction's operands, which must number from `least` to `most`.
  const std::vector<Operand>& operands(std::size_t least, std::size_t most = 0) const;
  /// The `count` items of a vector, or the operand itself when `count` is 1.
  static std::span<const Operand> components(const Operand& operand, std::size_t count);

  Register read(const Operand& operand, Type type);
  /// `value` has `type`, and is extended if the operand is a wider register.
  void write(const Operand& operand, Register value, Type type);
  /// For an access to `space`.
  Address address(const Operand& operand, Space space);

  /// Null if `name` is not declared in this function or its module.
  const ptx::Variable* find_variable(const std::string& name);
  /// Among the kernel's own parameters.
  std::optional<std::size_t> kernel_parameter_index(const ptx::Variable& variable) const;
  /// A `.param` variable of a call lives in registers, 32 bits in each.
  Register parameter_word(const ptx::Variable& variable, std::uint64_t index);
  /// From now on, `variable` is at this local address: in a stack frame, or as a parameter's copy.
  void relocate(const ptx::Variable& variable, Address address) { relocated_[&variable] = address; }
  /// For a value that PTX keeps out of sight, such as the carry flag.
  Register hidden_register(const std::string& name);

  /// The block that starts at the `index`th instruction, if a label does.
  std::optional<int> block_at(std::size_t index) const;
  int block_of_label(const std::string& label) const;
  const std::vector<std::string>& branch_targets(const std::string& label) const;

 private:
  int scope() const { return instruction_ == nullptr ? 0 : instruction_->scope; }
  const ptx::Variable* find_in_scope(int scope, std::string_view name) const;
  Register register_of(const ptx::Variable& variable, const std::string& name, Type type);
  Register read_name(const Operand& operand, Type type);
  /// The space that a variable's name gives an address in, and that address.
  std::pair<Space, Register> place_of(const ptx::Variable& variable, std::uint64_t offset);

  Unit& unit_;
  const ptx::Function& function_;
  const ptx::Instruction* instruction_ = nullptr;
  std::vector<std::unordered_map<std::string_view, const ptx::Variable*>> scopes_;
  std::map<std::pair<const ptx::Variable*, std::string>, Register> registers_;
  std::unordered_map<const ptx::Variable*, Address> relocated_;
  std::map<std::size_t, int> label_blocks_;
};

/// Throws `UnknownInstruction` unless `name` is a type that fits a register.
Type require_type(std::string_view name);

}  // namespace kc::cpu
