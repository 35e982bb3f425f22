#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "framework/compile/text.h"
#include "selftests/instructions/families.h"
#include "selftests/instructions/forms/matrix_product.h"

// Which lane holds which element is unspecified, so each form goes from memory to memory.
namespace kc::isa {
namespace {

struct Matrix {
  char name = 0;
  std::string_view type;
  std::string_view layout;
  int rows = 0;
  int columns = 0;
  bool is_padded = false;

  int bits() const { return type_named(type).bits; }
  int length() const { return layout == "row" ? columns : rows; }
  int stride() const { return is_padded ? std::max(2 * length(), 256 / bits()) : length(); }
  int per_thread() const { return rows * columns / length() * stride() / kLanes; }

  int registers() const {
    if (type == "f16" && name < 'c') return 8;
    return rows * columns * bits() / kLanes / std::max(bits(), 32);
  }
  std::string fragment() const {
    std::string list;
    for (int i = 0; i < registers(); ++i)
      list += fmt::format("{}{}{}", i == 0 ? "" : ", ", name, i);
    return "{" + list + "}";
  }
  char in_memory() const { return static_cast<char>(name - 'a' + 'A'); }
};

// Each thread copies its part of the matrix between global and shared memory.
std::string copy(const Matrix& matrix, bool to_shared) {
  const int bytes = matrix.per_thread() * matrix.bits() / 8;
  std::string code = fmt::format("mad.wide.u32 %rd1, %lane, {}, %rd0; ", bytes);
  for (int i = 0; i < bytes; i += 4) {
    const std::string global = fmt::format("[{}_at+{}]", matrix.name, i);
    code += to_shared
                ? fmt::format("ld.global.b32 %r0, {}; st.shared.b32 [%rd1+{}], %r0; ", global, i)
                : fmt::format("ld.shared.b32 %r0, [%rd1+{}]; st.global.b32 {}, %r0; ", i, global);
  }
  return code;
}

// Loads A, B or C, or stores D.
std::string transfer(const Matrix& matrix, MatrixShape shape, const std::string& space) {
  const bool is_shared = space == ".shared";
  std::string code =
      is_shared ? fmt::format("mov.u64 %rd0, smem; add.u64 %rd0, %rd0, {}; {}bar.warp.sync -1; ",
                              2048 * (matrix.name - 'a'), copy(matrix, true))
                : fmt::format("{}.u64 %rd0, {}; ", space.empty() ? "cvta.global" : "mov",
                              matrix.in_memory());
  const std::string modifiers =
      fmt::format("{}.sync.aligned.{}.m{}n{}k{}{}.{}", matrix.name, matrix.layout, shape.m, shape.n,
                  shape.k, space, matrix.type);
  const std::string stride = matrix.is_padded ? fmt::format(", {}", matrix.stride()) : "";
  if (matrix.name != 'd') {
    return code + fmt::format("wmma.load.{} {}, [%rd0]{};\n", modifiers, matrix.fragment(), stride);
  }
  code += fmt::format("wmma.store.{} [%rd0], {}{};\n", modifiers, matrix.fragment(), stride);
  return is_shared ? code + "bar.warp.sync -1; " + copy(matrix, false) : code;
}

// By name. The types and layouts point into `opcode`.
std::array<Matrix, 4> matrices_of(const std::string& opcode, MatrixShape shape, bool is_padded) {
  std::vector<std::string_view> types;
  std::vector<std::string_view> layouts;
  for (const std::string_view word : text::split(opcode, '.')) {
    if (type_named(word).bits != 0) types.push_back(word);
    if (word == "row" || word == "col") layouts.push_back(word);
  }
  if (types.size() == 2) types.insert(types.begin() + 1, {"f16", "f16"});
  return {{{'a', types[1], layouts[0], shape.m, shape.k, is_padded},
           {'b', types[2], layouts[1], shape.k, shape.n, is_padded},
           {'c', types[3], layouts[0], shape.m, shape.n, is_padded},
           {'d', types[0], layouts[1], shape.m, shape.n, is_padded}}};
}

Oracle oracle_for(const std::array<Matrix, 4>& matrices, MatrixShape shape) {
  struct Steps {
    int row;
    int column;
  };
  std::array<Steps, 4> steps{};
  for (const Matrix& matrix : matrices) {
    steps[matrix.name - 'a'] =
        matrix.layout == "row" ? Steps{matrix.stride(), 1} : Steps{1, matrix.stride()};
  }
  const Placement place = [steps](char name, int row, int column) {
    return row * steps[name - 'a'].row + column * steps[name - 'a'].column;
  };
  return [place, shape, d = steps[3]](const Query& q) -> Expected {
    const int index = q.lane * q.operand('d').elements() + q.element;
    const int row = d.row == 1 ? index % d.column : index / d.row;
    const int column = d.row == 1 ? index / d.column : index % d.row;
    if (row >= shape.m || column >= shape.n) return 0;
    return product_element(q, shape.k, place, row, column);
  };
}

void add_product(Table& table, const std::string& opcode, const std::string& space) {
  const MatrixShape shape = shape_in(opcode.substr(opcode.find(".sync")));
  const std::array<Matrix, 4> matrices = matrices_of(opcode, shape, !space.empty());
  const auto& [a, b, c, d] = matrices;
  std::string operands;
  std::string code;
  for (const Matrix& matrix : matrices) {
    operands += fmt::format("{}{}:{}*{}~matrix", operands.empty() ? "" : " ", matrix.in_memory(),
                            matrix.type, matrix.per_thread());
    code += fmt::format(".reg .b{} {}<{}>; ", std::max(matrix.bits(), 32), matrix.name,
                        matrix.registers());
    if (matrix.name == 'd') {
      code += fmt::format("$op {}, {}, {}, {};\n", d.fragment(), a.fragment(), b.fragment(),
                          c.fragment());
    }
    code += transfer(matrix, shape, space);
  }
  table.add({opcode, operands, oracle_for(matrices, shape), 80, code});
}

}  // namespace

void add_wmma(Table& table) {
  const std::string any_layout = "wmma.mma.sync.aligned.<row|col>.<row|col>.";
  const std::string deep = any_layout + "<m16n16k16|m8n32k16|m32n8k16>.";
  const std::string patterns[] = {
      deep + "<f16|f32>.<f16|f32>",
      deep + "s32.<s8.s8|u8.u8>.s32<|.satfinite>",
      deep + "f32.bf16.bf16.f32",
      any_layout + "m16n16k8.f32.tf32.tf32.f32",
      any_layout + "m8n8k4<|.rn|.rz|.rm|.rp>.f64.f64.f64.f64",
      "wmma.mma.sync.aligned.row.col.m8n8k32.s32.<s4.s4|u4.u4>.s32<|.satfinite>",
      "wmma.mma.<xor|and>.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",
  };
  for (const std::string& pattern : patterns) {
    for (const std::string& opcode : expand(pattern)) {
      for (const std::string& space : expand("<|.global|.shared>"))
        add_product(table, opcode, space);
    }
  }
}

}  // namespace kc::isa
