#pragma once

#include <array>
#include <boost/integer.hpp>
#include <cstdint>
#include <limits>

#include "framework/core/numbers.h"

/// What `Rng` and the recipes of generated tensors share. All of it gives the same bits everywhere.
namespace kc::random_values {

static_assert(std::numeric_limits<long double>::digits >= 64, "bounds must hold 64-bit integers");

/// What SplitMix64 adds to its state for each output.
constexpr std::uint64_t kStride = 0x9E3779B97F4A7C15;

constexpr std::uint64_t output_at(std::uint64_t state) {
  state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9;
  state = (state ^ (state >> 27)) * 0x94D049BB133111EB;
  return state ^ (state >> 31);
}

/// Output `counter` of SplitMix64 from the state `key`. It needs no earlier output.
constexpr std::uint64_t word(std::uint64_t key, std::uint64_t counter) {
  return output_at(key + (counter + 1) * kStride);
}

/// In [0, count), from the high bits.
constexpr std::uint64_t below(std::uint64_t bits, std::uint64_t count) {
  return static_cast<std::uint64_t>((__uint128_t{bits} * count) >> 64);
}

/// Values are made a block at a time, in loops without dependencies that the compiler vectorises.
constexpr std::size_t kBlock = 128;
using Block = std::array<double, kBlock>;
using Words = std::array<std::uint64_t, kBlock>;

Words words(std::uint64_t key, std::uint64_t first);
/// In [lo, hi], from the low 52 bits.
double between(std::uint64_t bits, double lo, double hi);
Block uniform_block(const Words& bits, double lo, double hi);
Block normal_block(const Words& bits, double mean, double stddev);

/// The least value of `T` that is not below `bound`.
template <class T>
long double round_up(long double bound) {
  if constexpr (std::is_integral_v<T>) {
    return std::ceil(bound);
  } else {
    using Bits = typename boost::uint_t<8 * sizeof(T)>::exact;
    const T nearest = round_to<T>(bound);
    if (widened(nearest) >= bound) return widened(nearest);
    const auto bits = static_cast<Bits>(std::bit_cast<Bits>(nearest) + (bound > 0 ? 1 : -1));
    return widened(std::bit_cast<T>(bits));
  }
}

constexpr DType part_type(DType dtype) { return dtype == c64 ? f32 : dtype == c128 ? f64 : dtype; }

}  // namespace kc::random_values
