#include <fmt/core.h>

#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/instructions/control.h"
#include "backends/cpu/machine/barriers.h"
#include "backends/cpu/machine/collectives.h"

namespace kc::cpu {
namespace {

void require_sync(Opcode& opcode) {
  if (!opcode.take("sync")) throw UnknownInstruction{};
}

Register collective(FunctionBuilder& builder, const std::string& name, Role role,
                    Registers inputs) {
  const Register result = builder.temporary(kWord);
  builder.emit(meet_members, role, {result}, std::move(inputs)).info.inner = builder.row(name).run;
  return result;
}

Register ballot(FunctionBuilder& builder, Register vote, Register members) {
  return collective(builder, "$ballot", Role::ballot, {vote, members});
}

Register is_zero(FunctionBuilder& builder, Register value, bool zero = true) {
  return builder.compute(zero ? "setp.eq.b32" : "setp.ne.b32", {value, builder.literal(0)});
}

// To `d` or `d|p`.
void write_with_predicate(FunctionBuilder& builder, const Operand& destination, Register value,
                          Register truth) {
  if (destination.kind != Operand::Kind::pair) return builder.write(destination, value, kWord);
  builder.write(destination.items[0], value, kWord);
  builder.write(destination.items[1], truth, kPredicate);
}

}  // namespace

void lower_barrier(FunctionBuilder& builder, Opcode& opcode) {
  if (opcode.take("warp")) {
    require_sync(opcode);
    const Register members = builder.read(builder.operands(1)[0], kWord);
    builder.emit(meet_members, Role::warp_barrier, {}, {members}).info.inner = warp_barrier;
    return;
  }
  opcode.take("cta");
  const bool is_aligned = opcode.take("aligned") || opcode.base() == "bar";
  const std::string_view kind = opcode.take_any({"sync", "arrive", "red"});
  const std::string_view reduction = kind == "red" ? opcode.take_any({"popc", "and", "or"}) : "";
  const bool reduces = !reduction.empty() && opcode.take(reduction == "popc" ? "u32" : "pred");
  if (kind.empty() || (kind == "red" && !reduces) || !opcode.is_spent()) throw UnknownInstruction{};

  const auto& operands = reduces ? builder.operands(3, 4) : builder.operands(1, 2);
  const auto numbers =
      std::span(operands).subspan(reduces ? 1 : 0, operands.size() - (reduces ? 2 : 0));
  Registers inputs{builder.read(numbers[0], kWord),
                   numbers.size() == 2 ? builder.read(numbers[1], kWord) : builder.literal(0)};
  Registers outputs;
  if (reduces) {
    const Register vote = builder.read(operands.back(), kPredicate);
    inputs.push_back(reduction == "and" ? builder.compute("not.pred", {vote}) : vote);
    outputs.push_back(builder.temporary(kWord));
  }
  OpInfo& info = builder.emit(wait_at_barrier, Role::barrier, outputs, inputs).info;
  // With a thread count, warps are meant to meet from different places.
  info.is_counted = numbers.size() == 2;
  info.is_aligned = is_aligned && !info.is_counted;
  info.only_arrives = kind == "arrive";
  if (reduction == "popc") {
    builder.write(operands[0], outputs[0], kWord);
  } else if (reduces) {
    builder.write(operands[0], is_zero(builder, outputs[0], reduction == "and"), kPredicate);
  }
}

void lower_shuffle(FunctionBuilder& builder, Opcode& opcode) {
  require_sync(opcode);
  if (!opcode.take("b32")) throw UnknownInstruction{};
  const auto& operands = builder.operands(5);
  const Register lane = builder.pool().preset({Preset::Kind::lane});
  const Register wanted =
      builder.compute("$lane" + opcode.take_rest(),
                      {lane, builder.read(operands[2], kWord), builder.read(operands[3], kWord)});
  const Register in_range = builder.compute("setp.ge.s32", {wanted, builder.literal(0)});
  const Register source = builder.compute("selp.b32", {wanted, lane, in_range});
  const Register value =
      collective(builder, "$shuffle", Role::shuffle,
                 {builder.read(operands[1], kWord), source, builder.read(operands[4], kWord)});
  write_with_predicate(builder, operands[0], value, in_range);
}

void lower_vote(FunctionBuilder& builder, Opcode& opcode) {
  require_sync(opcode);
  const auto& operands = builder.operands(3);
  const Register vote = builder.read(operands[1], kPredicate);
  const Register members = builder.read(operands[2], kWord);
  const auto ayes = [&] { return ballot(builder, vote, members); };
  const auto noes = [&] { return ballot(builder, builder.compute("not.pred", {vote}), members); };

  const std::string mode = opcode.take_rest();
  if (mode == ".ballot.b32") return builder.write(operands[0], ayes(), kWord);
  if (mode == ".any.pred")
    return builder.write(operands[0], is_zero(builder, ayes(), false), kPredicate);
  if (mode == ".all.pred") return builder.write(operands[0], is_zero(builder, noes()), kPredicate);
  if (mode != ".uni.pred") throw UnknownInstruction{};
  builder.write(operands[0],
                builder.compute("or.pred", {is_zero(builder, ayes()), is_zero(builder, noes())}),
                kPredicate);
}

void lower_match(FunctionBuilder& builder, Opcode& opcode) {
  require_sync(opcode);
  const std::string_view mode = opcode.take_any({"any", "all"});
  if (mode.empty()) throw UnknownInstruction{};
  const Type type = require_type(opcode.last());
  const auto& operands = builder.operands(3);
  const Register members = builder.read(operands[2], kWord);
  const Register alike = collective(builder, "$match" + opcode.take_rest(), Role::reduce,
                                    {builder.read(operands[1], type), members});
  if (mode == "any") return builder.write(operands[0], alike, kWord);
  const Register all = builder.compute(
      "setp.eq.b32", {alike, ballot(builder, builder.literal(1, kPredicate), members)});
  write_with_predicate(builder, operands[0],
                       builder.compute("selp.b32", {alike, builder.literal(0), all}), all);
}

void lower_reduce(FunctionBuilder& builder, Opcode& opcode) {
  require_sync(opcode);
  const auto& operands = builder.operands(3);
  builder.write(operands[0],
                collective(builder, "redux" + opcode.take_rest(), Role::reduce,
                           {builder.read(operands[1], kWord), builder.read(operands[2], kWord)}),
                kWord);
}

// Any member may be elected. This takes the first.
void lower_elect(FunctionBuilder& builder, Opcode& opcode) {
  require_sync(opcode);
  const auto& operands = builder.operands(2);
  const Register lane = builder.pool().preset({Preset::Kind::lane});
  const Register leader =
      collective(builder, "redux.min.u32", Role::reduce, {lane, builder.read(operands[1], kWord)});
  write_with_predicate(builder, operands[0], leader,
                       builder.compute("setp.eq.b32", {leader, lane}));
}

void lower_active_mask(FunctionBuilder& builder, Opcode& opcode) {
  opcode.take("b32");
  const Register mask = builder.temporary(kWord);
  builder.emit(read_active_mask, Role::query, {mask}, {});
  builder.write(builder.operands(1)[0], mask, kWord);
}

}  // namespace kc::cpu
