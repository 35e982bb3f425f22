#include <kernelcheck/error.h>

#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/lowering.h"
#include "backends/cpu/decode/matrix_layouts.h"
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

// Where `wmma.load` and `wmma.store` find each element of a fragment.
class StoredMatrix {
 public:
  StoredMatrix(FunctionBuilder& builder, Opcode& opcode, const Operand& address,
               const Operand* stride)
      : builder_(builder),
        space_(take_space(opcode)),
        is_row_major_(opcode.take_any({"row", "col"}) == "row") {
    const std::string_view name = opcode.take_any({"a", "b", "c", "d"});
    const MatrixRole role = name == "a"   ? MatrixRole::a
                            : name == "b" ? MatrixRole::b
                                          : MatrixRole::c;
    const MatrixShape shape = take_shape(opcode);
    fragment_ = tiled_fragment(role, shape, take_element(opcode));
    columns_ = role == MatrixRole::a ? shape.k : shape.n;
    const int rows = role == MatrixRole::b ? shape.k : shape.m;
    stride_ = stride != nullptr ? builder.read(*stride, kWord)
                                : builder.literal(is_row_major_ ? columns_ : rows);
    // Within a register, elements run along A's and C's rows and down B's columns.
    is_packed_ = is_row_major_ == (role != MatrixRole::b) || fragment_.per_register() == 1;
    if (!is_packed_ && width_of(fragment_.element) < 8) throw UnknownInstruction{};

    // Every layout is a sum of a step for `lane / 4`, a step for `lane % 4`, and one for the
    // element.
    const Register lane = builder.pool().preset({Preset::Kind::lane});
    const auto times = [&](Register count, int place) {
      return builder.compute("mul.lo.u32", {count, offset_of(place)});
    };
    first_ = builder.compute(
        "add.u32",
        {times(builder.compute("shr.u32", {lane, builder.literal(2)}), fragment_.places[0][4]),
         times(builder.compute("and.b32", {lane, builder.literal(3)}), fragment_.places[0][1])});
    address_ = builder.address(address, space_);
  }

  const Fragment& fragment() const { return fragment_; }

  Register load(int index) {
    Register whole = builder_.literal(0);
    for (int part = 0; part < parts(); ++part) {
      const Register value = builder_.temporary(part_type());
      emit_access(builder_, Role::load, space_, address_of(index, part), part_type(), {value});
      if (is_packed_) return value;
      const int width = bits_in(part_type());
      whole = builder_.compute(
          "bfi.b32", {value, whole, builder_.literal(part * width), builder_.literal(width)});
    }
    return whole;
  }

  void store(int index, Register whole) {
    for (int part = 0; part < parts(); ++part) {
      Register value = builder_.extract(whole, part_type(), part * bits_in(part_type()));
      value.bits = static_cast<std::uint8_t>(bits_in(part_type()));
      emit_access(builder_, Role::store, space_, address_of(index, part), part_type(), {value});
    }
  }

 private:
  int parts() const { return is_packed_ ? 1 : fragment_.per_register(); }
  Type part_type() const {
    return {Type::Kind::bits, static_cast<std::uint8_t>(type_of(fragment_).size / parts())};
  }

  // In elements, of the one at `place` in the row-major matrix.
  Register offset_of(int place) {
    const int row = place / columns_;
    const int column = place % columns_;
    return builder_.compute("mad.lo.u32", {stride_, builder_.literal(is_row_major_ ? row : column),
                                           builder_.literal(is_row_major_ ? column : row)});
  }

  Address address_of(int index, int part) {
    const int width = width_of(fragment_.element);
    Register offset = builder_.compute(
        "add.u32",
        {first_, offset_of(fragment_.places[index * fragment_.per_register() + part][0])});
    if (width < 8)
      offset = builder_.compute("shr.u32", {offset, builder_.literal(width == 4 ? 1 : 3)});
    return {builder_.compute(address_.base.is_wide() ? "mad.wide.u32" : "mad.lo.u32",
                             {offset, builder_.literal(std::max(width / 8, 1)), address_.base}),
            address_.offset};
  }

  FunctionBuilder& builder_;
  Space space_;
  bool is_row_major_;
  bool is_packed_ = false;
  int columns_ = 0;
  Fragment fragment_;
  Register stride_;
  Register first_;
  Address address_{};
};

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
