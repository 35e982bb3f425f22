#include <fmt/core.h>

#include "backends/cpu/decode/lowering.h"

namespace kc::cpu {
namespace {

bool names_float(std::string_view type) { return type.starts_with('f') || type.starts_with("bf"); }
bool names_small_float(std::string_view type) { return type == "f16" || type == "bf16"; }

FloatModes take_float_modes(Opcode& opcode) {
  return {opcode.take_any({"rn", "rz", "rm", "rp"}), opcode.take("ftz")};
}

Register saturated(FunctionBuilder& builder, Register value, std::string_view type) {
  return builder.compute(fmt::format("$saturate.{}", type), {value});
}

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
  const FloatModes modes = names_float(type) ? take_float_modes(opcode) : FloatModes{};
  const bool saturates = names_float(type) && opcode.take("sat");
  const std::string name = std::string(opcode.base()) + opcode.take_rest();
  const Row& row = builder.row(name);
  if (name.starts_with('$') || row.inputs.empty()) throw UnknownInstruction{};

  const auto& operands = builder.operands(1 + row.inputs.size());
  Registers inputs;
  for (const Type input : row.inputs)
    inputs.push_back(builder.read(operands[1 + inputs.size()], input));
  const Register result = builder.compute(name, inputs, modes);
  builder.write(operands[0], saturates ? saturated(builder, result, type) : result, row.result);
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

// Every form is a chain of exact steps and one that rounds.
void lower_convert(FunctionBuilder& builder, Opcode& opcode) {
  std::string_view from = opcode.take_last();
  const std::string_view to = opcode.take_last();
  const std::string_view to_whole = opcode.take_any({"rni", "rzi", "rmi", "rpi"});
  const FloatModes modes = take_float_modes(opcode);
  const bool saturates = opcode.take("sat");
  const bool is_pair = to.ends_with("x2");
  const Type to_type = require_type(to);
  const auto& operands = builder.operands(is_pair ? 3 : 2);
  Registers values;
  for (const Operand& operand : std::span(operands).subspan(1)) {
    values.push_back(builder.read(operand, require_type(from)));
  }

  const auto step = [&](std::string_view modifier, std::string_view type,
                        std::string_view rounding = {}) {
    const std::string name =
        fmt::format("cvt{}{}.{}.{}", modifier.empty() ? "" : ".", modifier, type, from);
    const bool flushes = modes.flushes && (type == "f32" || from == "f32");
    values = {builder.compute(name, values, {rounding, flushes})};
    from = type;
  };
  if (names_small_float(from) && to != "f32") step("", "f32");
  if (!names_float(from) && names_small_float(to)) step("", "f64", modes.rounding);
  if (!names_float(to) && names_float(from)) {
    if (to_whole.empty()) throw UnknownInstruction{};
    if (to_whole != "rzi") step(to_whole, from);
    step("rzi", to);
  } else {
    if (!to_whole.empty()) step(to_whole, from);
    if (to_whole.empty() || from != to) {
      step(saturates && !names_float(to) ? "sat" : "", to, modes.rounding);
    }
  }
  const bool clamps = saturates && names_float(to);
  builder.write(operands[0], clamps ? saturated(builder, values[0], to) : values[0], to_type);
}

}  // namespace kc::cpu
