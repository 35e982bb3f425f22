#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "framework/compile/text.h"
#include "selftests/instructions/families.h"
#include "selftests/instructions/forms/matrix_product.h"

namespace kc::isa {
namespace {

struct Position {
  int row = 0;
  int column = 0;
  int product = 0;  ///< A warp does four at once in f16's m8n8k4.
};

// The ISA's formulas for every shape and type but f16's m8n8k4.
Position position_of(const Operand& operand, MatrixShape shape, int lane, int i) {
  const int group = lane / 4;
  const int packed = operand.per_register;
  const int in_group = lane % 4 * packed + i % packed;
  const int halves = shape.m / 8;
  const int index = i / packed;
  if (operand.name == 'a') {
    return {group + index % halves * 8, index / halves * 4 * packed + in_group};
  }
  if (operand.name == 'b') return {index * 4 * packed + in_group, group};
  return {group + i / 2 * 8, lane % 4 * 2 + i % 2};
}

Position position_in_quad_pair(const Operand& operand, const Form& form, int lane, int i) {
  const int product = lane / 4 % 4;
  const int high = lane / 16 * 4;
  const int low = lane % 4;
  if (operand.name == 'a') {
    return form.words[4] == "row" ? Position{low + high, i, product}
                                  : Position{i + high, low, product};
  }
  if (operand.name == 'b') {
    return form.words[5] == "row" ? Position{low, i + high, product}
                                  : Position{i, low + high, product};
  }
  if (operand.type.bits == 16) return {low + high, i, product};
  return {(lane & 1) + (i & 2) + high, (i & 4) + (lane & 2) + (i & 1), product};
}

class MmaOracle {
 public:
  MmaOracle(MatrixShape shape, int products) : shape_(shape), products_(products) {}

  Expected operator()(const Query& q) {
    if (places_[0].empty()) invert_layouts(q);
    const Position at = position(q, 'd', q.lane, q.element);
    const auto place = [&](char name, int row, int column) {
      return places_[name - 'a'][key(name, {row, column, at.product})];
    };
    return product_element(q, shape_.k, place, at.row, at.column);
  }

 private:
  Position position(const Query& q, char name, int lane, int element) const {
    return products_ == 1 ? position_of(q.operand(name), shape_, lane, element)
                          : position_in_quad_pair(q.operand(name), q.form, lane, element);
  }

  int key(char name, Position at) const {
    return (at.row * (name == 'a' ? shape_.k : shape_.n) + at.column) * products_ + at.product;
  }

  void invert_layouts(const Query& q) {
    for (const char name : {'a', 'b', 'c'}) {
      const int each = q.operand(name).elements();
      std::vector<int>& places = places_[name - 'a'];
      places.assign(kLanes * each, -1);
      for (int i = 0; i < kLanes * each; ++i) {
        places.at(key(name, position(q, name, i / each, i % each))) = i;
      }
    }
  }

  MatrixShape shape_;
  int products_;
  std::array<std::vector<int>, 3> places_;
};

void add_products(Table& table, const std::string& pattern, int sm = 80) {
  for (const std::string& opcode : expand("mma.sync.aligned." + pattern)) {
    std::vector<std::string_view> types = text::split(opcode, '.');
    std::erase_if(types, [](std::string_view word) { return type_named(word).bits == 0; });
    const MatrixShape shape = shape_in(opcode);
    const int products = shape.k == 4 && types[1] == "f16" ? 4 : 1;
    const auto fragment = [&](int index, int elements) {
      const int packed = std::max(32 / type_named(types[index]).bits, 1);
      return fmt::format("{}:{}x{}*{}~matrix", "dabc"[index], types[index], packed,
                         elements * products / kLanes / packed);
    };
    table.add(
        {opcode,
         fmt::format("{} {} {} {}", fragment(0, shape.m * shape.n), fragment(1, shape.m * shape.k),
                     fragment(2, shape.k * shape.n), fragment(3, shape.m * shape.n)),
         MmaOracle(shape, products), sm});
  }
}

// Of an 8x8 matrix, a lane holds two neighbours in a row, and each four lanes hold a row.
Position held_by(int lane, int element, bool transposed) {
  const Position at{lane / 4, lane % 4 * 2 + element % 2};
  return transposed ? Position{at.column, at.row} : at;
}

Bits held_at(const Query& q, int matrix, Position at) {
  return q.of_lane('a', at.row * 4 + at.column / 2, matrix * 2 + at.column % 2);
}

// Lane i's `a` is the row whose address it gives.
Expected ldmatrix(const Query& q) {
  const Position at = held_by(q.lane, q.element, q.has("trans"));
  return q.of_lane('a', q.element / 2 * 8 + at.row, at.column);
}

// Lane i's `d` is the row whose address it gave, which was zero before.
Expected stmatrix(const Query& q) {
  const int matrix = q.lane / 8;
  if (matrix >= q.operand('a').registers) return 0;
  const int row = q.lane % 8;
  return held_at(q, matrix, q.has("trans") ? Position{q.element, row} : Position{row, q.element});
}

void add_moves(Table& table, const std::string& space, const std::string& count) {
  // The rows are out of order and have gaps.
  const std::string setup = fmt::format(
      "mul.lo.u32 %r0, %lane, 13; and.b32 %r0, %r0, 31; mov.u64 %rd0, smem; "
      "mad.wide.u32 %rd0, %r0, 48, %rd0; {}.u64 %rd1, %rd0; ",
      space.empty() ? "cvta.shared" : "mov");
  const std::string rest = fmt::format(".sync.aligned.m8n8.x{}<|.trans>{}.b16", count, space);
  table.add({
      {"ldmatrix" + rest, "d:b16x2*" + count + " a:b16x2*4~matrix", ldmatrix, 80,
       setup + "st.shared.v4.b32 [%rd0], $a; bar.warp.sync -1; $op $d, [%rd1];"},
      {"stmatrix" + rest, "d:b16x2*4 a:b16x2*" + count + "~matrix", stmatrix, 90,
       setup + "st.shared.v4.b32 [%rd0], {0, 0, 0, 0}; bar.warp.sync -1; $op [%rd1], $a; "
               "bar.warp.sync -1; ld.shared.v4.b32 $d, [%rd0];"},
  });
}

}  // namespace

void add_mma(Table& table) {
  for (const std::string& space : expand("<|.shared|.shared::cta>")) {
    for (const std::string& count : expand("<1|2|4>")) add_moves(table, space, count);
  }
  table.add({"movmatrix.sync.aligned.m8n8.trans.b16", "d:b16x2 a:b16x2~matrix",
             [](const Query& q) { return held_at(q, 0, held_by(q.lane, q.element, true)); }});

  const std::string f64 = ".row.col.f64.f64.f64.f64<|.rn|.rz|.rm|.rp>";
  const std::string integer = ".row.col<|.satfinite>.s32.";
  const std::string fp8 = "<e4m3|e5m2>.<e4m3|e5m2>";
  add_products(table,
               "m8n8k4.<row|col>.<row|col>.<f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32>");
  add_products(table, "m16n8k<8|16>.row.col.<f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32>");
  add_products(table, "m16n8k<4|8>.row.col.f32.tf32.tf32.f32");
  add_products(table, "m8n8k4" + f64);
  add_products(table, "<m8n8k16|m16n8k16|m16n8k32>" + integer + "<u8|s8>.<u8|s8>.s32");
  add_products(table, "<m8n8k32|m16n8k32|m16n8k64>" + integer + "<u4|s4>.<u4|s4>.s32");
  add_products(table, "<m8n8k128|m16n8k128|m16n8k256>.row.col.s32.b1.b1.s32.<xor|and>.popc");
  add_products(table, "m16n8k<16|32>.row.col.f32." + fp8 + ".f32", 89);
  add_products(table, "m16n8k<16|32>.row.col.f16." + fp8 + ".f16", 89);
  add_products(table, "m16n8k<4|8|16>" + f64, 90);
}

}  // namespace kc::isa
