#include "backends/cpu/decode/matrix_layouts.h"

#include <fmt/core.h>

#include "backends/cpu/decode/emitter.h"

namespace kc::cpu {
namespace {

constexpr MatrixShape kShapes[] = {{8, 8, 4},    {8, 8, 16},   {8, 8, 32},   {8, 8, 128},
                                   {16, 8, 4},   {16, 8, 8},   {16, 8, 16},  {16, 8, 32},
                                   {16, 8, 64},  {16, 8, 128}, {16, 8, 256}, {16, 16, 8},
                                   {16, 16, 16}, {8, 32, 16},  {32, 8, 16}};

// In the order of `MatrixElement`.
constexpr std::string_view kElements[] = {"f64", "f32", "tf32", "f16", "bf16", "e4m3", "e5m2",
                                          "s32", "s8",  "u8",   "s4",  "u4",   "b1"};

template <class Place>
Fragment make_fragment(MatrixElement element, int per_lane, Place place) {
  Fragment fragment{element, std::vector<PerLane<std::uint16_t>>(per_lane)};
  if (per_lane == 0 || per_lane % fragment.per_register() != 0) throw UnknownInstruction{};
  for (int i = 0; i < per_lane; ++i) {
    for (int lane = 0; lane < kWarpSize; ++lane)
      fragment.places[i][lane] = static_cast<std::uint16_t>(place(i, lane));
  }
  return fragment;
}

// Calls `visit(half of the fragments, half of the rows)` for each element.
template <class Visit>
void pair_halves(int matrices, bool transposes, Visit visit) {
  for (int matrix = 0; matrix < matrices; ++matrix) {
    for (int element = 0; element < 64; ++element) {
      const int row = transposes ? element % 8 : element / 8;
      const int column = transposes ? element / 8 : element % 8;
      visit(Permutation::half_number(matrix, element / 2, element % 2),
            Permutation::half_number(column / 2, 8 * matrix + row, column % 2));
    }
  }
}

}  // namespace

MatrixShape take_shape(Opcode& opcode) {
  for (const MatrixShape& shape : kShapes) {
    if (opcode.take(fmt::format("m{}n{}k{}", shape.m, shape.n, shape.k))) return shape;
  }
  throw UnknownInstruction{};
}

MatrixElement take_element(Opcode& opcode) {
  const std::string_view name = opcode.take_if(
      [](std::string_view each) { return std::ranges::count(kElements, each) != 0; });
  if (name.empty()) throw UnknownInstruction{};
  return static_cast<MatrixElement>(std::ranges::find(kElements, name) - std::begin(kElements));
}

Fragment tiled_fragment(MatrixRole role, const MatrixShape& shape, MatrixElement element) {
  const int row_tiles = shape.m / 8;
  if (role == MatrixRole::c) {
    return make_fragment(element, shape.m * shape.n / kWarpSize, [&](int i, int lane) {
      const int tile = i / 2;
      return (tile % row_tiles * 8 + lane / 4) * shape.n + tile / row_tiles * 8 + lane % 4 * 2 +
             i % 2;
    });
  }
  // Four neighbouring lanes cover this much of the shared dimension with one register each.
  const int packed = Fragment{element}.per_register();
  const int depth = 4 * packed;
  if (shape.k % depth != 0) throw UnknownInstruction{};
  if (role == MatrixRole::a) {
    return make_fragment(element, shape.m * shape.k / kWarpSize, [&](int i, int lane) {
      const int tile = i / packed;
      return (tile % row_tiles * 8 + lane / 4) * shape.k + tile / row_tiles * depth +
             lane % 4 * packed + i % packed;
    });
  }
  const int depth_tiles = shape.k / depth;
  return make_fragment(element, shape.k * shape.n / kWarpSize, [&](int i, int lane) {
    const int tile = i / packed;
    return (tile % depth_tiles * depth + lane % 4 * packed + i % packed) * shape.n +
           tile / depth_tiles * 8 + lane / 4;
  });
}

Fragment quad_pair_fragment(MatrixRole role, MatrixElement element, bool is_row_major) {
  return make_fragment(element, role == MatrixRole::c ? 8 : 4, [&](int i, int lane) {
    const int product = lane / 4 % 4;
    const int quad = lane % 4;
    const int upper = lane / 16 * 4;
    if (role == MatrixRole::a)
      return product * 32 + (is_row_major ? (quad + upper) * 4 + i : (i + upper) * 4 + quad);
    if (role == MatrixRole::b)
      return product * 32 + (is_row_major ? quad * 8 + i + upper : i * 8 + quad + upper);
    if (element == MatrixElement::f16) return product * 64 + (quad + upper) * 8 + i;
    return product * 64 + ((lane & 1) + (i & 2) + upper) * 8 + (i & 4) + (lane & 2) + (i & 1);
  });
}

Permutation rows_to_fragments(int matrices, bool transposes) {
  Permutation permutation{std::vector<std::uint8_t>(Permutation::half_number(matrices, 0, 0))};
  pair_halves(matrices, transposes, [&](int in_fragments, int in_rows) {
    permutation.sources[in_fragments] = static_cast<std::uint8_t>(in_rows);
  });
  return permutation;
}

Permutation fragments_to_rows(int matrices, bool transposes) {
  Permutation permutation{std::vector<std::uint8_t>(Permutation::half_number(4, 0, 0))};
  pair_halves(matrices, transposes, [&](int in_fragments, int in_rows) {
    permutation.sources[in_rows] = static_cast<std::uint8_t>(in_fragments);
  });
  return permutation;
}

Permutation fragment_transposition() {
  Permutation permutation;
  for (int element = 0; element < 64; ++element) {
    permutation.sources.push_back(static_cast<std::uint8_t>(element % 8 * 8 + element / 8));
  }
  return permutation;
}

}  // namespace kc::cpu
