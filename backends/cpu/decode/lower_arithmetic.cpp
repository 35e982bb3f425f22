#include <fmt/core.h>

#include "backends/cpu/decode/lowering.h"

namespace kc::cpu {
namespace {

Register read_packed(FunctionBuilder& builder, std::span<const Operand> items, int bits) {
  if (items.size() == 1) {
    return builder.read(items[0], {Type::Kind::bits, static_cast<std::uint8_t>(bits / 8)});
  }
  const std::size_t half = items.size() / 2;
  return builder.compute(fmt::format("$join.b{}", bits),
                         {read_packed(builder, items.first(half), bits / 2),
                          read_packed(builder, items.subspan(half), bits / 2)});
}

// How many pieces a `mov` packs or unpacks; 1 if it does neither.
std::size_t count_pieces(const Operand& operand, Type type) {
  const std::size_t count = operand.kind == Operand::Kind::vector ? operand.items.size() : 1;
  if (count == 3 || count > 4 || count > type.size) throw UnknownInstruction{};
  return count;
}

}  // namespace

void lower_per_lane(FunctionBuilder& builder, Opcode& opcode) {
  const std::string_view type = opcode.last();
  const auto take_for_floats = [&](std::string_view modifier) {
    return names_float(type) && opcode.take(modifier);
  };
  FloatModes modes = names_float(type) ? take_float_modes(opcode) : FloatModes{};
  // Each of these modifiers is a row of its own, applied before or after the plain instruction.
  const bool flushes =
      type.find("f16") != std::string_view::npos && std::exchange(modes.flushes, false);
  const bool keeps_nan = take_for_floats("NaN");
  const bool xors_sign = take_for_floats("xorsign") && opcode.take("abs");
  const bool rectifies = take_for_floats("relu");
  const bool saturates = take_for_floats("sat");
  const auto apply = [&](std::string_view step, const Registers& inputs) {
    return builder.compute(fmt::format("{}.{}", step, type), inputs);
  };

  const std::string name = std::string(opcode.base()) + opcode.take_rest();
  const Row& row = builder.row(name);
  if (name.starts_with('$') || row.inputs.empty()) throw UnknownInstruction{};
  const auto& operands = builder.operands(1 + row.inputs.size());
  Registers given;
  Registers inputs;
  for (const Type input : row.inputs) {
    Register value = given.emplace_back(builder.read(operands[1 + inputs.size()], input));
    if (flushes) value = apply("$flush", {value});
    inputs.push_back(xors_sign ? apply("abs", {value}) : value);
  }

  Register result = builder.compute(name, inputs, modes);
  if (flushes) result = apply("$flush", {result});
  if (keeps_nan) result = apply("$NaN", {result, given.front(), given.back()});
  if (xors_sign) result = apply("$xorsign", {result, given.front(), given.back()});
  if (rectifies) result = apply("$relu", {result});
  if (saturates) result = apply("$saturate", {result});
  builder.write(operands[0], result, row.result);
}

void lower_with_carry(FunctionBuilder& builder, Opcode& opcode) {
  const std::string_view base = opcode.base();
  const bool takes_carry = base.ends_with('c');
  const bool gives_carry = opcode.take("cc");
  if (!takes_carry && !gives_carry) return lower_per_lane(builder, opcode);

  const Type type = require_type(opcode.last());
  const bool multiplies = base.starts_with("mad");
  const bool subtracts = base.starts_with("sub");
  const auto& operands = builder.operands(multiplies ? 4 : 3);
  Register left = builder.read(operands[1], type);
  if (multiplies) {
    left = builder.compute("mul" + opcode.take_rest(), {left, builder.read(operands[2], type)});
  } else {
    opcode.take_last();
  }

  const std::string suffix = fmt::format(".u{}", bits_in(type));
  Register wrapped = builder.literal(0, kPredicate);
  const auto accumulate = [&](Register right) {
    const Register result = builder.compute((subtracts ? "sub" : "add") + suffix, {left, right});
    const Register wraps = builder.compute("setp.lt" + suffix, {subtracts ? left : result, right});
    wrapped = builder.compute("or.pred", {wrapped, wraps});
    left = result;
  };
  accumulate(builder.read(operands.back(), type));
  // A predicate's lanes hold 0 or 1, and so does the carry.
  const Register carry = builder.hidden_register("carry");
  if (takes_carry) accumulate(builder.resize(carry, kWord, type.size == 8));
  if (gives_carry) builder.move(carry, wrapped);
  builder.write(operands[0], left, type);
}

void lower_look_up_bits(FunctionBuilder& builder, Opcode& opcode) {
  const std::string_view combine = opcode.take_any({"and", "or"});
  if (combine.empty()) return lower_per_lane(builder, opcode);

  const auto& operands = builder.operands(6);
  if (operands[0].kind != Operand::Kind::pair) throw UnknownInstruction{};
  Registers inputs;
  for (const Operand& input : std::span(operands).subspan(1, 4)) {
    inputs.push_back(builder.read(input, kWord));
  }
  const Register bits = builder.compute("lop3" + opcode.take_rest(), inputs);
  const Register any = builder.compute("setp.ne.b32", {bits, builder.literal(0)});
  const Register truth = builder.compute(fmt::format("{}.pred", combine),
                                         {any, builder.read(operands[5], kPredicate)});
  builder.write(operands[0].items[1], truth, kPredicate);
  builder.write(operands[0].items[0], bits, kWord);
}

void lower_move(FunctionBuilder& builder, Opcode& opcode) {
  const Type type = require_type(opcode.take_last());
  const auto& operands = builder.operands(2);
  const Register value = count_pieces(operands[1], type) == 1
                             ? builder.read(operands[1], type)
                             : read_packed(builder, operands[1].items, bits_in(type));
  const std::size_t count = count_pieces(operands[0], type);
  if (count == 1) return builder.write(operands[0], value, type);

  const Type piece{Type::Kind::bits, static_cast<std::uint8_t>(type.size / count)};
  for (int position = 0; const Operand& item : operands[0].items) {
    builder.write(item, builder.extract(value, piece, position), piece);
    position += bits_in(piece);
  }
}

}  // namespace kc::cpu
