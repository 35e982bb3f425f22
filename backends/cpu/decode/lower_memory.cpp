#include <fmt/core.h>
#include <kernelcheck/error.h>

#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/parameters.h"
#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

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

// They change only speed. Returns how many operands they add.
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

void set_address(Instruction& instruction, Space space, FunctionBuilder::Address address,
                 std::size_t size) {
  instruction.op.immediate = address.offset;
  instruction.op.space = space;
  instruction.op.size = static_cast<std::uint8_t>(size);
  instruction.op.wide_address = address.base.is_wide();
}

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

// Fills `words` from the first `length` bytes at `source`, and the rest with zeros. Bytes past the
// length may be past the buffer, so they must not be read.
void read_prefix(FunctionBuilder& builder, FunctionBuilder::Address source, Register length,
                 const Registers& words) {
  const Handler branch = builder.row("$branch").run;
  const int whole = builder.new_block();
  const int part = builder.new_block();
  const int done = builder.new_block();
  const auto reaches = [&](std::size_t bytes) {
    return builder.compute("setp.ge.u32", {length, builder.literal(bytes)});
  };
  builder.end_block(branch, {reaches(4 * words.size())}, {whole, part}, whole);
  emit_access(builder, Role::load, Space::global, source, kWord, words).info.is_async = true;
  builder.end_block(jump, {}, {done}, part);

  for (const Register word : words) builder.move(word, builder.literal(0));
  for (std::size_t i = 0; i + 1 < 4 * words.size(); ++i, ++source.offset) {
    const int next = builder.new_block();
    builder.end_block(branch, {reaches(i + 1)}, {next, done}, next);
    const Register byte = builder.temporary(kWord);
    emit_access(builder, Role::load, Space::global, source, {Type::Kind::bits, 1}, {byte})
        .info.is_async = true;
    builder.move(words[i / 4],
                 builder.compute("bfi.b32", {byte, words[i / 4], builder.literal(i % 4 * 8),
                                             builder.literal(8)}));
  }
  builder.fall_into(done);
}

void start_async_copy(FunctionBuilder& builder, Opcode& opcode) {
  if (take_space(opcode) != Space::shared || take_space(opcode) != Space::global)
    throw UnknownInstruction{};
  const std::size_t hints = take_cache_hints(opcode);
  if (!opcode.is_spent()) throw UnknownInstruction{};
  const auto& operands = builder.operands(3 + hints, 4 + hints);
  const std::uint64_t size = operands[2].value;
  if (size != 4 && size != 8 && size != 16) throw Error("it copies 4, 8 or 16 bytes");
  Registers words;
  while (4 * words.size() < size)
    words.push_back(builder.pool().create(RegisterPool::Kind::declared, 32));

  const auto source = builder.address(operands[1], Space::global);
  if (operands.size() == 3 + hints ||
      (operands[3].kind == Operand::Kind::integer && operands[3].value == size)) {
    emit_access(builder, Role::load, Space::global, source, kWord, words).info.is_async = true;
  } else if (const ptx::Variable* const skips = builder.find_variable(operands[3].name);
             skips != nullptr && skips->type.kind == Type::Kind::predicate) {
    read_prefix(builder, source,
                builder.compute("selp.b32", {builder.literal(0), builder.literal(size),
                                             builder.read(operands[3], kPredicate)}),
                words);
  } else {
    read_prefix(builder, source, builder.read(operands[3], kWord), words);
  }
  emit_access(builder, Role::store, Space::shared, builder.address(operands[0], Space::shared),
              kWord, words)
      .info.is_async = true;
}

}  // namespace

void lower_async_copy(FunctionBuilder& builder, Opcode& opcode) {
  if (!opcode.take("async")) throw UnknownInstruction{};
  const std::string_view step = opcode.take_any({"commit_group", "wait_group", "wait_all"});
  if (step.empty()) return start_async_copy(builder, opcode);
  if (step != "wait_group") builder.emit(commit_copies, Role::fence, {}, {});
  if (step == "commit_group") return;
  const std::uint64_t groups_left = step == "wait_group" ? builder.operands(1)[0].value : 0;
  builder.emit(await_copies, Role::fence, {}, {}).op.immediate =
      static_cast<std::int64_t>(groups_left);
}

Instruction& emit_access(FunctionBuilder& builder, Role role, Space space,
                         FunctionBuilder::Address address, Type type, const Registers& values) {
  const bool loads = role == Role::load;
  const bool sign_extends = loads && type.kind == Type::Kind::signed_int && type.size < 4;
  const Row& row = builder.row(fmt::format("${}.v{}.{}{}", loads ? "load" : "store", values.size(),
                                           sign_extends ? 's' : 'u', bits_in(type)));
  Instruction& instruction = builder.emit(row.run, role, {}, {address.base});
  Registers& operands = loads ? instruction.info.outputs : instruction.info.inputs;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.info.sign_extends = sign_extends;
  set_address(instruction, space, address, type.size * values.size());
  return instruction;
}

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
  const Row& row = builder.row(name);

  const std::size_t first = returns ? 1 : 0;
  const std::size_t count = name.starts_with("atom.cas") ? 2 : 1;
  const auto& operands = builder.operands(first + 1 + count + hints);
  const auto address = builder.address(operands[first], space);
  Registers inputs{address.base};
  for (std::size_t i = 1; i <= count; ++i)
    inputs.push_back(builder.read(operands[first + i], type));
  const Register old = builder.temporary(type);
  Instruction& instruction = builder.emit(row.run, Role::atomic, {old}, inputs);
  instruction.info.flow = row.flow;
  instruction.info.ordering = ordering;
  set_address(instruction, space, address, type.size);
  if (returns) builder.write(operands[0], old, type);
}

void lower_fence(FunctionBuilder& builder, Opcode& opcode) {
  Ordering ordering = take_ordering(opcode);
  if (!ordering.acquires && !ordering.releases) ordering.acquires = ordering.releases = true;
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
