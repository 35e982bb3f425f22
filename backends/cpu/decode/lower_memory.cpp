#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/parameters.h"
#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

// What `ld` and `st` share.
struct Transfer {
  Transfer(FunctionBuilder& builder, Opcode& opcode, bool is_store)
      : type(require_type(opcode.take_last())),
        space(take_space(opcode)),
        ordering(take_ordering(opcode)) {
    const std::size_t count = opcode.take("v4") ? 4 : opcode.take("v2") ? 2 : 1;
    const auto& operands = builder.operands(2 + take_cache_hints(opcode));
    if (!opcode.is_spent() || type.kind == Type::Kind::predicate) throw UnknownInstruction{};
    address = &operands[is_store ? 0 : 1];
    values = FunctionBuilder::components(operands[is_store ? 1 : 0], count);
    if (address->kind == Operand::Kind::address) {
      variable = builder.find_variable(address->items[0].name);
      offset = address->items[0].value;
    }
    // In a function, the address of a parameter is that of a local copy.
    if (space == Space::param && !builder.function().is_entry) space = Space::local;
  }

  Type type;
  Space space;
  Ordering ordering;
  const Operand* address = nullptr;
  std::span<const Operand> values;
  const ptx::Variable* variable = nullptr;  ///< What the address names.
  std::uint64_t offset = 0;
};

}  // namespace

void lower_load(FunctionBuilder& builder, Opcode& opcode) {
  const Transfer load(builder, opcode, false);
  std::size_t done = 0;
  for (; load.variable != nullptr && done < load.values.size(); ++done) {
    const auto value =
        load_parameter(builder, *load.variable, load.offset + done * load.type.size, load.type);
    if (!value) break;
    builder.write(load.values[done], *value, load.type);
  }
  if (done != 0) return;

  Registers values;
  while (values.size() < load.values.size()) values.push_back(builder.temporary(load.type));
  emit_access(builder, Role::load, load.space, builder.address(*load.address, load.space),
              load.type, values)
      .info.ordering = load.ordering;
  for (std::size_t i = 0; i < values.size(); ++i)
    builder.write(load.values[i], values[i], load.type);
}

void lower_store(FunctionBuilder& builder, Opcode& opcode) {
  const Transfer store(builder, opcode, true);
  if (store.variable != nullptr && store.variable->space == Space::param) {
    for (std::uint64_t offset = store.offset; const Operand& value : store.values) {
      store_parameter(builder, *store.variable, offset, store.type,
                      builder.read(value, store.type));
      offset += store.type.size;
    }
    return;
  }
  Registers values;
  for (const Operand& value : store.values) values.push_back(builder.read(value, store.type));
  pause_if_releasing(builder, store.ordering);
  emit_access(builder, Role::store, store.space, builder.address(*store.address, store.space),
              store.type, values)
      .info.ordering = store.ordering;
}

void lower_atomic(FunctionBuilder& builder, Opcode& opcode) {
  const bool returns = opcode.base() == "atom";
  const Space space = take_space(opcode);
  Ordering ordering = take_ordering(opcode);
  ordering.strength = Ordering::Strength::atomic;
  const std::size_t hints = take_cache_hints(opcode);
  const Type type = require_type(opcode.last());
  const std::string name = "atom" + opcode.take_rest();
  const std::size_t first = returns ? 1 : 0;
  const std::size_t count = name.starts_with("atom.cas") ? 2 : 1;
  builder.row(name);  // An unknown form is refused before its operands are.
  const auto& operands = builder.operands(first + 1 + count + hints);
  Registers values;
  for (std::size_t i = 1; i <= count; ++i)
    values.push_back(builder.read(operands[first + i], type));
  const Register old = emit_atomic(builder, name, ordering, space,
                                   builder.address(operands[first], space), type, values)
                           .info.outputs[0];
  if (returns) builder.write(operands[0], old, type);
}

void lower_fence(FunctionBuilder& builder, Opcode& opcode) {
  Ordering ordering = take_ordering(opcode);
  if (!ordering.acquires && !ordering.releases) ordering.acquires = ordering.releases = true;
  pause_if_releasing(builder, ordering);
  builder.emit(fence, Role::fence, {}, {}).info.ordering = ordering;
}

void lower_convert_address(FunctionBuilder& builder, Opcode& opcode) {
  const bool to_generic = !opcode.take("to");
  Space space = take_space(opcode);
  if (!opcode.take("u64") || space == Space::generic) throw UnknownInstruction{};
  if (space == Space::param && !builder.function().is_entry) space = Space::local;
  const auto& operands = builder.operands(2);
  Register address = builder.read(operands[1], kDoubleWord);
  if (space != Space::global) {
    address = builder.compute(to_generic ? "add.u64" : "sub.u64",
                              {address, builder.literal(window_of(space), kDoubleWord)});
  }
  builder.write(operands[0], address, kDoubleWord);
}

void lower_test_space(FunctionBuilder& builder, Opcode& opcode) {
  const Space space = take_space(opcode);
  const auto& operands = builder.operands(2);
  const Register window = builder.compute(
      "shr.u64", {builder.read(operands[1], kDoubleWord), builder.literal(kWindowBits)});
  // Whatever is in no window is global.
  const bool is_global = space == Space::global;
  const std::uint64_t first = static_cast<int>(is_global ? Space::shared : space);
  const Register past_first =
      builder.compute("sub.u64", {window, builder.literal(first, kDoubleWord)});
  builder.write(operands[0],
                builder.compute(is_global ? "setp.ge.u64" : "setp.eq.u64",
                                {past_first, builder.literal(is_global ? kSpaceCount - first : 0,
                                                             kDoubleWord)}),
                kPredicate);
}

}  // namespace kc::cpu
