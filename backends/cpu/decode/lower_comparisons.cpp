#include <fmt/core.h>

#include "backends/cpu/decode/lowering.h"

namespace kc::cpu {
namespace {

// What `set` and `setp` share: `a compare b`, and then `combine c`.
class Comparison {
 public:
  Comparison(FunctionBuilder& builder, Opcode& opcode, std::string_view type)
      : builder_(builder),
        is_pair_(type.ends_with("x2")),
        element_(is_pair_ ? type.substr(0, type.size() - 2) : type),
        flushes_(opcode.take("ftz")),
        combine_(opcode.take_any({"and", "or", "xor"})),
        compare_(opcode.take_rest()),
        operands_(builder.operands(combine_.empty() ? 3 : 4)),
        a_(builder.read(operands_[1], require_type(type))),
        b_(builder.read(operands_[2], require_type(type))) {}

  bool is_pair() const { return is_pair_; }
  const Operand& destination() const { return operands_[0]; }

  Register compare(int half) {
    if (element_ != "f16" && element_ != "bf16") {
      return builder_.compute(fmt::format("setp{}.{}", compare_, element_), {a_, b_},
                              {.flushes = flushes_});
    }
    const auto widened = [&](Register value) {
      if (half != 0) value = builder_.extract(value, kHalfWord, 16);
      if (flushes_) value = builder_.compute(fmt::format("$flush.{}", element_), {value});
      return builder_.compute(fmt::format("cvt.f32.{}", element_), {value});
    };
    return builder_.compute(fmt::format("setp{}.f32", compare_), {widened(a_), widened(b_)});
  }

  Register combine(Register truth) {
    if (combine_.empty()) return truth;
    return builder_.compute(fmt::format("{}.pred", combine_),
                            {truth, builder_.read(operands_[3], kPredicate)});
  }

 private:
  FunctionBuilder& builder_;
  bool is_pair_;
  std::string_view element_;
  bool flushes_;
  std::string_view combine_;
  std::string compare_;
  const std::vector<Operand>& operands_;
  Register a_;
  Register b_;
};

void select(FunctionBuilder& builder, Type type, Register first) {
  const auto& operands = builder.operands(4);
  const Register chosen =
      builder.compute(fmt::format("selp.b{}", bits_in(type)),
                      {builder.read(operands[1], type), builder.read(operands[2], type), first});
  builder.write(operands[0], chosen, type);
}

std::uint32_t true_in(std::string_view type) {
  if (type.starts_with("f16")) return 0x3C00;
  if (type.starts_with("bf16")) return 0x3F80;
  return type == "f32" ? 0x3F800000 : ~0U;
}

}  // namespace

void lower_select(FunctionBuilder& builder, Opcode& opcode) {
  select(builder, require_type(opcode.take_last()),
         builder.read(builder.operands(4)[3], kPredicate));
}

void lower_select_by_sign(FunctionBuilder& builder, Opcode& opcode) {
  const std::string_view sign_type = opcode.take_last();
  const Register sign = builder.read(builder.operands(4)[3], require_type(sign_type));
  const Register first =
      builder.compute(fmt::format("setp.ge.{}", sign_type), {sign, builder.literal(0)},
                      {.flushes = opcode.take("ftz")});
  select(builder, require_type(opcode.take_last()), first);
}

void lower_set_predicate(FunctionBuilder& builder, Opcode& opcode) {
  Comparison comparison(builder, opcode, opcode.take_last());
  const Operand& destination = comparison.destination();
  const Register truth = comparison.compare(0);
  const Register first = comparison.combine(truth);
  if (destination.kind != Operand::Kind::pair) return builder.write(destination, first, kPredicate);

  const Register second = comparison.combine(
      comparison.is_pair() ? comparison.compare(1) : builder.compute("not.pred", {truth}));
  builder.write(destination.items[1], second, kPredicate);
  builder.write(destination.items[0], first, kPredicate);
}

void lower_set(FunctionBuilder& builder, Opcode& opcode) {
  const std::string_view source_type = opcode.take_last();
  const std::string_view type = opcode.take_last();
  if (require_type(type).size > 4 || type == "pred") throw UnknownInstruction{};
  Comparison comparison(builder, opcode, source_type);
  const auto result = [&](int half) {
    return builder.compute("selp.b32", {builder.literal(true_in(type)), builder.literal(0),
                                        comparison.combine(comparison.compare(half))});
  };
  builder.write(
      comparison.destination(),
      comparison.is_pair() ? builder.compute("$join.b32", {result(0), result(1)}) : result(0),
      require_type(type));
}

}  // namespace kc::cpu
