#include "backends/cpu/decode/accesses.h"

#include <fmt/core.h>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

void set_address(Instruction& instruction, Space space, Address address, std::size_t size) {
  instruction.op.immediate = address.offset;
  instruction.op.space = space;
  instruction.op.size = static_cast<std::uint8_t>(size);
  instruction.op.wide_address = address.base.is_wide();
}

}  // namespace

Space take_space(Opcode& opcode) {
  const auto space = ptx::space_named(
      opcode.take_if([](auto name) { return ptx::space_named(name).has_value(); }));
  if (space == Space::reg) throw UnknownInstruction{};
  return space.value_or(Space::generic);
}

Ordering take_ordering(Opcode& opcode) {
  const std::string_view order =
      opcode.take_any({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  const bool is_both = order == "acq_rel" || order == "sc";
  return {
      .strength = order.empty() || order == "weak" ? Ordering::Strength::weak
                  : order == "volatile"            ? Ordering::Strength::is_volatile
                                                   : Ordering::Strength::atomic,
      .scope = opcode.take_any({"cta", "gpu", "gl", "sys"}) == "cta" ? Scope::block : Scope::device,
      .acquires = is_both || order == "acquire",
      .releases = is_both || order == "release"};
}

std::size_t take_cache_hints(Opcode& opcode) {
  const bool has_policy = opcode.take("L2::cache_hint");
  while (
      !opcode.take_any({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"}).empty() ||
      !opcode
           .take_if([](auto name) { return name.starts_with("L1::") || name.starts_with("L2::"); })
           .empty()) {
  }
  return has_policy ? 1 : 0;
}

Instruction& emit_access(Emitter& emitter, Role role, Space space, Address address, Type type,
                         const Registers& values) {
  const bool loads = role == Role::load;
  const bool sign_extends = loads && type.kind == Type::Kind::signed_int && type.size < 4;
  const Row& row = emitter.row(fmt::format("${}.v{}.{}{}", loads ? "load" : "store", values.size(),
                                           sign_extends ? 's' : 'u', bits_in(type)));
  Instruction& instruction = emitter.emit(row.run, role, {}, {address.base});
  Registers& operands = loads ? instruction.info.outputs : instruction.info.inputs;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.info.sign_extends = sign_extends;
  set_address(instruction, space, address, type.size * values.size());
  return instruction;
}

void pause_if_releasing(Emitter& emitter, const Ordering& ordering) {
  if (!ordering.releases) return;
  emitter.emit(pause_before_release, Role::query, {}, {}).info.ordering.scope = ordering.scope;
}

Instruction& emit_atomic(Emitter& emitter, const std::string& name, Ordering ordering, Space space,
                         Address address, Type type, const Registers& operands) {
  const Row& row = emitter.row(name);
  pause_if_releasing(emitter, ordering);
  const Register old = emitter.temporary(type);
  Instruction& instruction = emitter.emit(row.run, Role::atomic, {old}, {address.base});
  instruction.info.inputs.insert(instruction.info.inputs.end(), operands.begin(), operands.end());
  instruction.info.flow = row.flow;
  instruction.info.commutes = row.commutes;
  instruction.info.update = row.update;
  instruction.info.adds_floats = name.find(".f") != name.npos || name.find(".bf") != name.npos;
  instruction.info.ordering = ordering;
  set_address(instruction, space, address, type.size);
  return instruction;
}

}  // namespace kc::cpu
