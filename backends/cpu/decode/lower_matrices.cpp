#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/matrix_layouts.h"
#include "backends/cpu/decode/stored_matrix.h"
#include "backends/cpu/machine/collectives.h"

namespace kc::cpu {
namespace {

void take_sync(Opcode& opcode) {
  opcode.take("aligned");
  if (!opcode.take("sync")) throw UnknownInstruction{};
}

// A matrix instruction runs for all 32 lanes at once, so it orders what they do on either side.
void meet_whole_warp(FunctionBuilder& builder) {
  OpInfo& info =
      builder.emit(meet_members, Role::warp_barrier, {}, {builder.literal(kAllLanes)}).info;
  info.inner = warp_barrier;
  info.is_aligned = true;
}

Type type_of(const Fragment& fragment) {
  if (fragment.element == MatrixElement::f64) return {Type::Kind::floating, 8};
  return fragment.element == MatrixElement::f32 ? Type{Type::Kind::floating, 4} : kWord;
}

// In `wmma`, an f16 multiplicand always has eight registers, and repeats itself to fill them.
std::span<const Operand> registers_of(const Operand& operand, const Fragment& fragment) {
  const bool may_repeat = fragment.element == MatrixElement::f16 && operand.items.size() == 8;
  return FunctionBuilder::components(operand, may_repeat ? 8 : fragment.registers());
}

void read_fragment(FunctionBuilder& builder, const Operand& operand, const Fragment& fragment,
                   Registers& registers) {
  const auto items = registers_of(operand, fragment);
  if (std::ssize(items) < fragment.registers()) throw UnknownInstruction{};
  for (const Operand& item : items.first(fragment.registers()))
    registers.push_back(builder.read(item, type_of(fragment)));
}

Registers temporaries(FunctionBuilder& builder, std::size_t count, Type type) {
  Registers registers;
  while (registers.size() < count) registers.push_back(builder.temporary(type));
  return registers;
}

void write_all(FunctionBuilder& builder, std::span<const Operand> items, const Registers& values,
               Type type) {
  for (std::size_t i = 0; i < items.size(); ++i) builder.write(items[i], values[i], type);
}

void emit_product(FunctionBuilder& builder, Opcode& opcode, MatrixProduct product) {
  const auto is_accumulator = [](MatrixElement element) {
    return width_of(element) >= 32 || element == MatrixElement::f16;
  };
  const auto is_integer = [](const Fragment& fragment) {
    return fragment.element >= MatrixElement::s32;
  };
  product.saturates = is_integer(product.d) && opcode.take("satfinite");
  product.counts_differences = opcode.take("popc") && opcode.take_any({"xor", "and"}) == "xor";
  if (!is_accumulator(product.d.element) || is_integer(product.a) != is_integer(product.d) ||
      is_integer(product.b) != is_integer(product.d) ||
      is_integer(product.c) != is_integer(product.d)) {
    throw UnknownInstruction{};
  }

  const auto& operands = builder.operands(4);
  Registers inputs;
  read_fragment(builder, operands[1], product.a, inputs);
  read_fragment(builder, operands[2], product.b, inputs);
  read_fragment(builder, operands[3], product.c, inputs);
  const Type type = type_of(product.d);
  const Registers outputs = temporaries(builder, product.d.registers(), type);
  meet_whole_warp(builder);
  Instruction& instruction =
      builder.emit(builder.row("$multiply_matrices").run, Role::product, outputs, inputs);
  instruction.op.cost = product.batches * product.m * product.n * product.k / 16;
  auto& shared = builder.unit().products[builder.instruction().opcode];
  if (!shared) shared = std::make_shared<MatrixProduct>(std::move(product));
  instruction.info.product = shared;
  Emitter::set_rounding(instruction, opcode.take_any({"rn", "rz", "rm", "rp"}));
  write_all(builder, FunctionBuilder::components(operands[0], outputs.size()), outputs, type);
}

MatrixProduct tiled_product(const MatrixShape& shape, MatrixElement d, MatrixElement a,
                            MatrixElement b, MatrixElement c) {
  return {1,
          shape.m,
          shape.n,
          shape.k,
          tiled_fragment(MatrixRole::a, shape, a),
          tiled_fragment(MatrixRole::b, shape, b),
          tiled_fragment(MatrixRole::c, shape, c),
          tiled_fragment(MatrixRole::c, shape, d)};
}

Registers permute(FunctionBuilder& builder, const Registers& inputs, Permutation permutation) {
  Registers outputs = temporaries(builder, permutation.sources.size() / (2 * kWarpSize), kWord);
  builder.emit(builder.row("$permute").run, Role::permute, outputs, inputs).info.permutation =
      std::make_shared<Permutation>(std::move(permutation));
  return outputs;
}

void lower_wmma_product(FunctionBuilder& builder, Opcode& opcode) {
  // How the operands were stored matters only to their loads.
  opcode.take_any({"row", "col"});
  opcode.take_any({"row", "col"});
  const MatrixShape shape = take_shape(opcode);
  const MatrixElement d = take_element(opcode);
  const MatrixElement second = take_element(opcode);
  if (opcode.is_spent()) {
    return emit_product(builder, opcode,
                        tiled_product(shape, d, MatrixElement::f16, MatrixElement::f16, second));
  }
  const MatrixElement b = take_element(opcode);
  emit_product(builder, opcode, tiled_product(shape, d, second, b, take_element(opcode)));
}

}  // namespace

void lower_mma(FunctionBuilder& builder, Opcode& opcode) {
  take_sync(opcode);
  const MatrixShape shape = take_shape(opcode);
  const bool a_is_row_major = opcode.take_any({"row", "col"}) == "row";
  const bool b_is_row_major = opcode.take_any({"row", "col"}) == "row";
  const MatrixElement d = take_element(opcode);
  const MatrixElement a = take_element(opcode);
  const MatrixElement b = take_element(opcode);
  const MatrixElement c = take_element(opcode);
  if (opcode.has("sp") || opcode.has("sp::ordered_metadata")) throw UnknownInstruction{};
  if (shape.m != 8 || shape.k != 4 || a != MatrixElement::f16) {
    return emit_product(builder, opcode, tiled_product(shape, d, a, b, c));
  }
  emit_product(
      builder, opcode,
      {4, 8, 8, 4, quad_pair_fragment(MatrixRole::a, a, a_is_row_major),
       quad_pair_fragment(MatrixRole::b, b, b_is_row_major),
       quad_pair_fragment(MatrixRole::c, c, true), quad_pair_fragment(MatrixRole::c, d, true)});
}

void lower_wmma(FunctionBuilder& builder, Opcode& opcode) {
  take_sync(opcode);
  if (opcode.take("mma")) return lower_wmma_product(builder, opcode);
  const bool loads = opcode.take_any({"load", "store"}) == "load";
  const auto& operands = builder.operands(2, 3);
  meet_whole_warp(builder);
  StoredMatrix matrix(builder, opcode, operands[loads ? 1 : 0],
                      operands.size() == 3 ? &operands[2] : nullptr);
  const Fragment& fragment = matrix.fragment();
  Registers values;
  if (loads) {
    for (int i = 0; i < fragment.registers(); ++i) values.push_back(matrix.load(i));
  } else {
    read_fragment(builder, operands[1], fragment, values);
    for (int i = 0; i < fragment.registers(); ++i) matrix.store(i, values[i]);
  }
  // After this op, `write` copies, and so may use a value twice.
  meet_whole_warp(builder);
  if (!loads) return;
  for (std::size_t i = 0; const Operand& item : registers_of(operands[0], fragment)) {
    builder.write(item, values[i++ % values.size()], type_of(fragment));
  }
}

// The first eight lanes for each matrix access one 16-byte row each.
void lower_matrix_transfer(FunctionBuilder& builder, Opcode& opcode) {
  take_sync(opcode);
  const bool loads = opcode.base() == "ldmatrix";
  const Space space = take_space(opcode);
  const bool transposes = opcode.take("trans");
  const int count = opcode.take("x4") ? 4 : opcode.take("x2") ? 2 : opcode.take("x1") ? 1 : 0;
  if (count == 0 || !opcode.take("m8n8") || !opcode.take("b16")) throw UnknownInstruction{};
  const auto& operands = builder.operands(2);
  const auto fragments = FunctionBuilder::components(operands[loads ? 0 : 1], count);
  const Address address = builder.address(operands[loads ? 1 : 0], space);

  meet_whole_warp(builder);
  Registers row;
  if (loads) {
    while (row.size() < 4) row.push_back(builder.pool().create(RegisterPool::Kind::declared, 32));
    for (std::size_t i = 0; count < 4 && i < row.size(); ++i)
      builder.move(row[i], builder.literal(0));
  } else {
    for (const Operand& fragment : fragments) row.push_back(builder.read(fragment, kWord));
    row = permute(builder, row, fragments_to_rows(count, transposes));
  }
  std::optional<int> after;
  if (count < 4) {
    const int access = builder.new_block();
    after = builder.new_block();
    const Register has_row = builder.compute(
        "setp.lt.u32", {builder.pool().preset({Preset::Kind::lane}), builder.literal(8 * count)});
    builder.end_block(builder.row("$branch").run, {has_row}, {access, *after}, access);
  }
  emit_access(builder, loads ? Role::load : Role::store, space, address, kWord, row);
  if (after) builder.fall_into(*after);
  meet_whole_warp(builder);
  if (loads)
    write_all(builder, fragments, permute(builder, row, rows_to_fragments(count, transposes)),
              kWord);
}

void lower_matrix_transposition(FunctionBuilder& builder, Opcode& opcode) {
  take_sync(opcode);
  if (!opcode.take("m8n8") || !opcode.take("trans") || !opcode.take("b16"))
    throw UnknownInstruction{};
  const auto& operands = builder.operands(2);
  meet_whole_warp(builder);
  builder.write(operands[0],
                permute(builder, {builder.read(operands[1], kWord)}, fragment_transposition())[0],
                kWord);
}

}  // namespace kc::cpu
