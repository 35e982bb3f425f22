// Tensor-core products, and the moves that feed them.

#include <algorithm>

#include "backends/cpu/instructions/small_floats.h"
#include "backends/cpu/machine/fragments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/matrices.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

// Every element, and every product of two but for f64's, is exact in a double. PTX leaves the order
// and precision of the sums open, so they are taken in double and rounded once.
using Matrix = std::array<double, MatrixProduct::kMaxElements>;

template <class F>
double from_small(U32 bits) {
  return F::widen(static_cast<U16>(bits));
}
double from_single(U32 bits) { return from_lane<float>(bits); }
double from_tf32(U32 bits) { return TF32::widen(bits >> kTf32Shift); }
template <int Width>
double from_signed(U32 bits) {
  return static_cast<S32>(bits << (32 - Width)) >> (32 - Width);
}
template <int Width>
double from_unsigned(U32 bits) {
  return static_cast<S32>(bits & ((1U << Width) - 1));
}

template <auto Convert>
HWY_FLATTEN void convert_lanes(const U32* lanes, int shift, PerLane<double>& values) {
  for (int lane = 0; lane < kWarpSize; ++lane) values[lane] = Convert(lanes[lane] >> shift);
}

void read_doubles(const U32* lanes, int /*shift*/, PerLane<double>& values) {
  std::memcpy(values.data(), lanes, sizeof values);
}

// Returns the register after the fragment's last.
const Register* unpack(const Warp& warp, const Register* registers, const Fragment& fragment,
                       Matrix& matrix) {
  // In the order of `MatrixElement`.
  constexpr void (*kReaders[])(const U32*, int, PerLane<double>&) = {
      read_doubles,
      convert_lanes<from_single>,
      convert_lanes<from_tf32>,
      convert_lanes<from_small<F16>>,
      convert_lanes<from_small<BF16>>,
      convert_lanes<from_small<E4M3>>,
      convert_lanes<from_small<E5M2>>,
      convert_lanes<from_signed<32>>,
      convert_lanes<from_signed<8>>,
      convert_lanes<from_unsigned<8>>,
      convert_lanes<from_signed<4>>,
      convert_lanes<from_unsigned<4>>,
      convert_lanes<from_unsigned<1>>};
  const int per_register = fragment.per_register();
  for (int i = 0; const auto& places : fragment.places) {
    PerLane<double> values;
    kReaders[static_cast<int>(fragment.element)](warp.lanes<U32>(registers[i / per_register].slot),
                                                 i % per_register * width_of(fragment.element),
                                                 values);
    for (int lane = 0; lane < kWarpSize; ++lane) matrix[places[lane]] = values[lane];
    ++i;
  }
  return registers + fragment.registers();
}

U32 to_element(const MatrixProduct& product, double value) {
  if (product.d.element == MatrixElement::s32) {
    return static_cast<U32>(static_cast<S64>(
        product.saturates ? std::clamp<double>(value, INT32_MIN, INT32_MAX) : value));
  }
  if (product.d.element == MatrixElement::f16) return F16::narrow(value);
  return to_lane(canonical(static_cast<float>(value)));
}

HWY_FLATTEN void pack(const Op& op, Warp& warp, const MatrixProduct& product,
                      const Matrix& matrix) {
  const int per_register = product.d.per_register();
  for (int i = 0; const auto& places : product.d.places) {
    const std::uint32_t slot = op.info->outputs[i / per_register].slot;
    PerLane<double> values;
    for (int lane = 0; lane < kWarpSize; ++lane) values[lane] = matrix[places[lane]];
    if (product.d.element == MatrixElement::f64) {
      std::memcpy(warp.lanes<U64>(slot), values.data(), sizeof values);
    } else {
      U32* const lanes = warp.lanes<U32>(slot);
      const bool is_upper = i % per_register != 0;
      for (int lane = 0; lane < kWarpSize; ++lane) {
        const U32 bits = to_element(product, values[lane]);
        lanes[lane] = is_upper ? lanes[lane] | bits << 16 : bits;
      }
    }
    ++i;
  }
}

// Every shape is a multiple of this tile, whose sums do not wait for each other.
constexpr int kTile = 8;

template <bool CountsDifferences>
HWY_INLINE void accumulate(const double* a, const double* b, std::ptrdiff_t k, std::ptrdiff_t n,
                           double* c) {
  std::array<std::array<double, kTile>, kTile> sums;
  HWY_UNROLL(8)
  for (int row = 0; row < kTile; ++row) std::copy_n(c + row * n, kTile, sums[row].begin());
  for (int step = 0; step < k; ++step, b += n) {
    HWY_UNROLL(8)
    for (int row = 0; row < kTile; ++row) {
      const double factor = a[row * k + step];
      HWY_UNROLL(1)
      for (int j = 0; j < kTile; ++j) {
        sums[row][j] = CountsDifferences ? sums[row][j] + std::fabs(factor - b[j])
                                         : std::fma(factor, b[j], sums[row][j]);
      }
    }
  }
  HWY_UNROLL(8)
  for (int row = 0; row < kTile; ++row) std::copy_n(sums[row].begin(), kTile, c + row * n);
}

const Op* multiply_matrices(const Op& op, Warp& warp) {
  const MatrixProduct& product = *op.info->product;
  Matrix a;
  Matrix b;
  Matrix c;
  unpack(warp, unpack(warp, unpack(warp, op.info->inputs.data(), product.a, a), product.b, b),
         product.c, c);
  const std::size_t n = product.n;
  const std::size_t k = product.k;
  for (int row = 0; row < product.batches * product.m; row += kTile) {
    for (std::size_t column = 0; column < n; column += kTile) {
      const double* const columns = &b[row / product.m * k * n + column];
      if (product.counts_differences) {
        accumulate<true>(&a[row * k], columns, product.k, product.n, &c[row * n + column]);
      } else {
        accumulate<false>(&a[row * k], columns, product.k, product.n, &c[row * n + column]);
      }
    }
  }
  pack(op, warp, product, c);
  return &op + 1;
}

const Op* permute_halves(const Op& op, Warp& warp) {
  using Halves = std::array<U16, Permutation::half_number(Permutation::kMaxRegisters, 0, 0)>;
  constexpr std::size_t kBytes = sizeof(PerLane<U32>);
  Halves inputs{};
  Halves outputs;
  for (int i = 0; const Register input : op.info->inputs) {
    std::memcpy(&inputs[Permutation::half_number(i++, 0, 0)], warp.lanes<U32>(input.slot), kBytes);
  }
  std::ranges::transform(op.info->permutation->sources, outputs.begin(),
                         [&](U8 source) HWY_ATTR { return inputs[source]; });
  for (int i = 0; const Register output : op.info->outputs) {
    std::memcpy(warp.lanes<U32>(output.slot), &outputs[Permutation::half_number(i++, 0, 0)],
                kBytes);
  }
  return &op + 1;
}

void add_rows(Table& table) {
  table["$multiply_matrices"].run = multiply_matrices;
  table["$permute"].run = permute_halves;
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_matrix_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
