#include "backends/cpu/decode/function_builder.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <charconv>

#include "backends/cpu/decode/special_registers.h"
#include "framework/ptx/operands.h"

namespace kc::cpu {
namespace {

constexpr std::uint64_t kMaxCallParameterBytes = 1 << 16;

template <class Member>
const auto& find_label(const ptx::Function& function, int scope, const std::string& label,
                       Member member) {
  for (; scope >= 0; scope = function.scopes[scope].parent) {
    const auto& labels = function.scopes[scope].*member;
    if (const auto found = labels.find(label); found != labels.end()) return found->second;
  }
  throw Error(fmt::format("there is no label '{}'", label));
}

}  // namespace

Type require_type(std::string_view name) {
  const auto type = ptx::type_named(name);
  if (!type || type->size > 8 || type->kind == Type::Kind::opaque) throw UnknownInstruction{};
  return *type;
}

FunctionBuilder::FunctionBuilder(Unit& unit, const ptx::Function& function)
    : Emitter(unit.table, unit.registers), unit_(unit), function_(function) {
  for (const ptx::Scope& scope : function.scopes) {
    auto& names = scopes_.emplace_back();
    for (const ptx::Variable& variable : scope.variables) names[variable.name] = &variable;
    for (const auto& [label, index] : scope.labels) {
      if (!label_blocks_.contains(index)) label_blocks_[index] = new_block();
    }
  }
  for (const auto* list : {&function.parameters, &function.results}) {
    for (const ptx::Variable& variable : *list) scopes_.front().emplace(variable.name, &variable);
  }
}

const std::vector<Operand>& FunctionBuilder::operands(std::size_t least, std::size_t most) const {
  const std::size_t count = instruction_->operands.size();
  if (count < least || count > std::max(least, most)) {
    throw Error(fmt::format("it has {} operands, but takes {}", count,
                            count < least ? least : std::max(least, most)));
  }
  return instruction_->operands;
}

std::span<const Operand> FunctionBuilder::components(const Operand& operand, std::size_t count) {
  if (operand.kind == Operand::Kind::vector && operand.items.size() == count) return operand.items;
  if (count != 1) throw Error(fmt::format("expected a vector of {} in braces", count));
  if (operand.kind == Operand::Kind::vector) throw Error("expected one value, not a vector");
  return {&operand, 1};
}

const ptx::Variable* FunctionBuilder::find_in_scope(int scope, std::string_view name) const {
  const auto& names = scopes_[scope];
  if (const auto found = names.find(name); found != names.end() && found->second->count == 0) {
    return found->second;
  }
  // `%r<8>` declares `%r0` to `%r7`.
  for (std::size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto found = names.find(name.substr(0, split));
    std::uint32_t number = UINT32_MAX;
    std::from_chars(name.data() + split, name.data() + name.size(), number);
    if (found != names.end() && number < found->second->count) return found->second;
  }
  return nullptr;
}

const ptx::Variable* FunctionBuilder::find_variable(const std::string& name) {
  for (int each = scope(); each >= 0; each = function_.scopes[each].parent) {
    if (const ptx::Variable* variable = find_in_scope(each, name)) return variable;
  }
  return unit_.variables.find(name);
}

Register FunctionBuilder::register_of(const ptx::Variable& variable, const std::string& name,
                                      Type type) {
  if (variable.vector_width != 1 || variable.type.size > 8) {
    throw Unsupported(
        fmt::format("cpu does not support vector or 128-bit registers, such as '{}'", name));
  }
  const bool is_wide = variable.type.size == 8;
  if ((type.size == 8 && !is_wide) ||
      (type.kind == Type::Kind::predicate) != (variable.type.kind == Type::Kind::predicate)) {
    throw Error(fmt::format("the register '{}' does not have the instruction's type", name));
  }
  const auto [known, is_new] = registers_.try_emplace({&variable, name});
  if (is_new) known->second = pool().create(RegisterPool::Kind::declared, is_wide ? 64 : 32);
  return known->second;
}

Register FunctionBuilder::parameter_word(const ptx::Variable& variable, std::uint64_t index) {
  if (variable.size > kMaxCallParameterBytes || index >= (variable.size + 3) / 4) {
    throw Error(
        fmt::format("the parameter '{}' is too large, or the access is outside it", variable.name));
  }
  const auto [known, is_new] = registers_.try_emplace({&variable, std::to_string(index)});
  if (is_new) known->second = pool().create(RegisterPool::Kind::declared, 32);
  return known->second;
}

Register FunctionBuilder::hidden_register(const std::string& name) {
  const auto [known, is_new] = registers_.try_emplace({nullptr, name});
  if (is_new) known->second = pool().create(RegisterPool::Kind::declared, 32);
  return known->second;
}

std::optional<std::size_t> FunctionBuilder::kernel_parameter_index(
    const ptx::Variable& variable) const {
  for (std::size_t i = 0; function_.is_entry && i < function_.parameters.size(); ++i) {
    if (&function_.parameters[i] == &variable) return i;
  }
  return std::nullopt;
}

std::pair<Space, Register> FunctionBuilder::place_of(const ptx::Variable& variable,
                                                     std::uint64_t offset) {
  if (const auto index = kernel_parameter_index(variable)) {
    return {Space::param, literal(address_of(Space::param, *index) + offset, kDoubleWord)};
  }
  if (const auto place = relocated_.find(&variable); place != relocated_.end()) {
    return {Space::local,
            compute("add.u64",
                    {place->second.base, literal(place->second.offset + offset, kDoubleWord)})};
  }
  return {variable.space, literal(unit_.variables.address_of(variable) + offset, kDoubleWord)};
}

Register FunctionBuilder::read_name(const Operand& operand, Type type) {
  const ptx::Variable* const variable = find_variable(operand.name);
  if (variable == nullptr) {
    if (operand.name.starts_with('%')) return read_special_register(*this, operand.name);
    if (const auto address = unit_.variables.function_address(operand.name))
      return literal(*address, kDoubleWord);
    throw Error(fmt::format("'{}' is not declared", operand.name));
  }
  if (variable->space != Space::reg) return place_of(*variable, operand.value).second;
  if (operand.value != 0) throw Error("a register takes an offset only in an address");
  return register_of(*variable, operand.name, type);
}

Register FunctionBuilder::read(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::vector) return read(components(operand, 1)[0], type);
  if (operand.kind > Operand::Kind::f64) throw Error("expected a register or a constant");
  if (operand.kind != Operand::Kind::name) {
    const auto bits = ptx::bits_as(operand, type);
    if (!bits) throw Error("a constant does not have the instruction's type");
    return literal(*bits, type);
  }
  Register value = resize(read_name(operand, type), kWord, type.size == 8);
  value.bits = static_cast<std::uint8_t>(bits_in(type));
  if (!operand.negated) return value;
  if (type.kind != Type::Kind::predicate) throw Error("only a predicate takes '!'");
  return compute("not.pred", {value});
}

void FunctionBuilder::write(const Operand& operand, Register value, Type type) {
  if (operand.kind == Operand::Kind::vector) return write(components(operand, 1)[0], value, type);
  if (operand.name == "_") return;
  const ptx::Variable* const variable = find_variable(operand.name);
  if (variable == nullptr || variable->space != Space::reg) {
    throw Error(fmt::format("the destination '{}' is not a declared register", operand.name));
  }
  const Register destination = register_of(*variable, operand.name, type);
  move(destination, resize(value, type, destination.is_wide()));
}

Address FunctionBuilder::address(const Operand& operand, Space space) {
  if (operand.kind != Operand::Kind::address || operand.items.size() != 1) {
    throw Error("expected an address in brackets");
  }
  const Operand& base = operand.items[0];
  const auto offset = static_cast<std::int64_t>(base.value);
  if (base.kind == Operand::Kind::integer) return {literal(0, kDoubleWord), offset};
  const ptx::Variable* const variable = find_variable(base.name);
  if (variable == nullptr) throw Error(fmt::format("'{}' is not declared", base.name));
  if (variable->space == Space::reg) return {register_of(*variable, base.name, kWord), offset};

  const auto [home, start] = place_of(*variable, 0);
  if (space == Space::generic)
    return {start, static_cast<std::int64_t>(base.value + window_of(home))};
  if (space != home) throw Error(fmt::format("'{}' is in another state space", base.name));
  return {resize(start, kDoubleWord, space != Space::shared), offset};
}

std::optional<int> FunctionBuilder::block_at(std::size_t index) const {
  const auto found = label_blocks_.find(index);
  return found == label_blocks_.end() ? std::nullopt : std::optional(found->second);
}

int FunctionBuilder::block_of_label(const std::string& label) const {
  return label_blocks_.at(find_label(function_, scope(), label, &ptx::Scope::labels));
}

const std::vector<std::string>& FunctionBuilder::branch_targets(const std::string& label) const {
  return find_label(function_, scope(), label, &ptx::Scope::branch_targets);
}

}  // namespace kc::cpu
