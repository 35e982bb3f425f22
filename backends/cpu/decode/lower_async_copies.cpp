#include <kernelcheck/error.h>

#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

// Fills `words` from the first `length` bytes at `source`, and the rest with zeros. Bytes past the
// length may be past the buffer, so they must not be read.
void read_prefix(FunctionBuilder& builder, Address source, Register length,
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
    const Register length = builder.read(operands[3], kWord);
    builder.emit(check_copy_size, Role::query, {}, {length}).op.immediate =
        static_cast<std::int64_t>(size);
    read_prefix(builder, source, length, words);
  }
  emit_access(builder, Role::store, Space::shared, builder.address(operands[0], Space::shared),
              kWord, words)
      .info.is_async = true;
}

}  // namespace

void lower_async_copy(FunctionBuilder& builder, Opcode& opcode) {
  if (!opcode.take("async")) throw UnknownInstruction{};
  if (opcode.take("mbarrier")) return lower_copies_arrival(builder, opcode);
  const std::string_view step = opcode.take_any({"commit_group", "wait_group", "wait_all"});
  if (step.empty()) return start_async_copy(builder, opcode);
  if (step != "wait_group") builder.emit(commit_copies, Role::fence, {}, {});
  if (step == "commit_group") return;
  const std::uint64_t groups_left = step == "wait_group" ? builder.operands(1)[0].value : 0;
  builder.emit(await_copies, Role::fence, {}, {}).op.immediate =
      static_cast<std::int64_t>(groups_left);
}

}  // namespace kc::cpu
