#pragma once

#include <cstdint>
#include <vector>

#include "backends/cpu/machine/lanes.h"

/// How the matrix instructions spread their operands over a warp.
namespace kc::cpu {

enum class MatrixElement : std::uint8_t {
  f64,
  f32,
  tf32,
  f16,
  bf16,
  e4m3,
  e5m2,
  s32,
  s8,
  u8,
  s4,
  u4,
  b1
};

constexpr int width_of(MatrixElement element) {
  constexpr int kWidths[] = {64, 32, 32, 16, 16, 8, 8, 32, 8, 8, 4, 4, 1};
  return kWidths[static_cast<int>(element)];
}

/// One matrix in some registers, which hold its elements from their low bits up.
struct Fragment {
  MatrixElement element = MatrixElement::f32;
  /// For each element of a lane, and then each lane: its index in the row-major matrix.
  std::vector<PerLane<std::uint16_t>> places;

  int per_register() const { return element == MatrixElement::f64 ? 1 : 32 / width_of(element); }
  int registers() const { return static_cast<int>(places.size()) / per_register(); }
};

/// `d = a * b + c`. The op's inputs are the registers of `a`, `b` and `c`, in that order.
struct MatrixProduct {
  static constexpr int kMaxElements = 16 * 256;

  /// Independent products have their matrices one below the other.
  int batches = 1;
  int m = 0;
  int n = 0;
  int k = 0;
  Fragment a, b, c, d;
  bool saturates = false;
  bool counts_differences = false;  ///< Of single bits: `xor` stands for the multiplication.
};

/// Moves 16-bit values between registers and lanes, both numbered by `half_number`.
struct Permutation {
  static constexpr int kMaxRegisters = 4;
  static constexpr int half_number(int reg, int lane, int half) {
    return (reg * kWarpSize + lane) * 2 + half;
  }

  std::vector<std::uint8_t> sources;  ///< For each half of the outputs.
};

}  // namespace kc::cpu
