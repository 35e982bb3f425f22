#pragma once

#include <kernelcheck/dtype.h>

#include <array>
#include <span>

#include "framework/compare/batch.h"

namespace kc {

/// The loops that every element of a comparison goes through, compiled for this processor.
struct Loops {
  using Limits = std::array<double, 7>;
  using Counts = std::array<std::int64_t, 7>;

  /// `dtype` is not complex.
  void (*widen)(DType dtype, const std::byte* elements, std::span<double> numbers);
  /// Sets the first `count` errors and sizes.
  void (*measure)(Batch& batch, std::size_t count);
  /// Sets what is allowed, and returns how many errors are more.
  std::int64_t (*allow)(Batch& batch, double atol, double rtol);
  /// Divides each error by what is allowed. A finite error gives a finite ratio.
  void (*divide)(const Batch& batch, double* ratios);
  /// Sets a bit for each error that is more than allowed.
  void (*mark)(const Batch& batch, std::uint64_t* words);
  std::int64_t (*count_above)(std::span<const double> numbers, double limit);
  /// The same for several limits, in one pass.
  Counts (*count_above_each)(std::span<const double> numbers, const Limits& limits);
};

const Loops& loops();

}  // namespace kc
