#pragma once

#include <kernelcheck/compare.h>

#include <limits>
#include <string>

#include "framework/compare/deviations.h"

namespace kc {

/// A `Tolerance` with its defaults filled in.
struct Bound {
  double rtol = 0;
  double atol = 0;
  /// Set while `atol` is only a floor, which `rtol` times the median |expected| may raise.
  bool follows_median = false;

  /// Throws `Error` on a tolerance that is negative or not finite.
  static Bound of(const Tolerance& tolerance, DType actual);

  double relative(const Deviation& deviation) const {
    return deviation.magnitude > 0 ? rtol * deviation.magnitude : 0;
  }
  /// The least `atol` that would accept the element.
  double needed(const Deviation& deviation) const {
    return deviation.error > kLargest ? deviation.error : deviation.error - relative(deviation);
  }

  /// Whether the median raises `atol` to `wanted`. This counts, so it is faster than finding it.
  bool median_reaches(double wanted, const Deviations& deviations) const;
  /// Finds the median, if `atol` follows it.
  void apply_median(const Deviations& deviations);

 private:
  static constexpr double kLargest = std::numeric_limits<double>::max();
};

std::string to_string(const Bound& bound, DType actual);

}  // namespace kc
