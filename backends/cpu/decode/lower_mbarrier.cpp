#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/instructions/control.h"
#include "backends/cpu/instructions/mbarrier.h"
#include "backends/cpu/machine/observer.h"

namespace kc::cpu {
namespace {

Ordering in_block(bool acquires, bool releases) {
  return {Ordering::Strength::atomic, Scope::block, acquires, releases};
}

Register widened(FunctionBuilder& builder, const Operand& count) {
  return builder.resize(builder.read(count, kWord), kWord, true);
}

Register in_both_counts(FunctionBuilder& builder, Register count) {
  return builder.compute("mul.lo.u64",
                         {count, builder.literal(1 + (1 << mbarrier::kCountBits), kDoubleWord)});
}

// Returns the state before it.
Register arrive(FunctionBuilder& builder, Space space, const Operand& address, Register change,
                bool releases) {
  OpInfo& info = emit_atomic(builder, "$mbarrier.arrive", in_block(false, releases), space,
                             builder.address(address, space), kDoubleWord, {change})
                     .info;
  info.is_mbarrier = true;
  return info.outputs[0];
}

void test_phase(FunctionBuilder& builder, Opcode& opcode, Space space, bool is_relaxed) {
  const auto& operands = builder.operands(3, 4);
  const auto phase_of = [&](Register word) {
    return builder.extract(word, kWord, mbarrier::kPhaseBit);
  };
  const Register awaited =
      opcode.take("parity")
          ? builder.compute("and.b32", {builder.read(operands[2], kWord), builder.literal(1)})
          : phase_of(builder.read(operands[2], kDoubleWord));
  const Register word = builder.temporary(kDoubleWord);
  OpInfo& info = emit_access(builder, Role::load, space, builder.address(operands[1], space),
                             kDoubleWord, {word})
                     .info;
  info.ordering = in_block(!is_relaxed, false);
  info.is_mbarrier = true;
  builder.write(operands[0], builder.compute("setp.ne.u32", {phase_of(word), awaited}), kPredicate);
}

}  // namespace

void lower_mbarrier(FunctionBuilder& builder, Opcode& opcode) {
  const Space space = take_space(opcode);
  const bool is_relaxed = opcode.take("relaxed");
  take_ordering(opcode);
  opcode.take("b64");
  opcode.take("noComplete");
  const std::string_view action = opcode.take_any(
      {"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"});
  if (action.ends_with("wait")) return test_phase(builder, opcode, space, is_relaxed);
  if (action.empty() || !opcode.is_spent()) throw UnknownInstruction{};

  if (action == "init") {
    const auto& operands = builder.operands(2);
    const Register word = in_both_counts(builder, widened(builder, operands[1]));
    emit_access(builder, Role::store, space, builder.address(operands[0], space), kDoubleWord,
                {word});
  } else if (action == "inval") {
    // Not a plain store: cuda::pipeline has one lane do this after no more than a `match`.
    emit_atomic(builder, "atom.exch.b64", in_block(false, false), space,
                builder.address(builder.operands(1)[0], space), kDoubleWord,
                {builder.literal(0, kDoubleWord)});
  } else if (action == "pending_count") {
    const auto& operands = builder.operands(2);
    builder.write(operands[0],
                  builder.compute("and.b32", {builder.read(operands[1], kWord),
                                              builder.literal(mbarrier::kCountMask)}),
                  kWord);
  } else {
    const auto& operands = builder.operands(2, 3);
    const Register count =
        operands.size() == 3 ? widened(builder, operands[2]) : builder.literal(1, kDoubleWord);
    const Register state =
        arrive(builder, space, operands[1],
               action == "arrive" ? count : in_both_counts(builder, count), !is_relaxed);
    builder.write(operands[0], state, kDoubleWord);
  }
}

// The copies are done already, so their arrival can follow at once.
void lower_copies_arrival(FunctionBuilder& builder, Opcode& opcode) {
  const Space space = take_space(opcode);
  if (!opcode.take("arrive") || !opcode.take("b64")) throw UnknownInstruction{};
  builder.emit(await_copies, Role::fence, {}, {}).op.immediate = kEvenUncommitted;
  arrive(builder, space, builder.operands(1)[0],
         builder.literal(opcode.take("noinc") ? 1 : 0, kDoubleWord), true);
}

}  // namespace kc::cpu
