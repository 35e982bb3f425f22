#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "framework/compare/values.h"

namespace kc {

/// How far one element is from its expected value, whatever the element types.
struct Deviation {
  std::int64_t flat;
  /// Zero only between equal values. Infinite, and never NaN, where a NaN or an infinity has no
  /// counterpart.
  double error;
  /// |expected|, or NaN where that is not finite and so gives no scale.
  double magnitude;
};

/// The deviations of the elements that both masks include. They are computed afresh on each
/// pass, a batch at a time, so they take no memory.
struct Deviations {
  Values actual;
  Values expected;  ///< Of the same shape.
  bool equal_nan = false;

  void for_each_batch(const std::function<void(std::span<const Deviation>)>& visit) const;

  void for_each(auto visit) const {
    for_each_batch([&](std::span<const Deviation> batch) {
      for (const Deviation& deviation : batch) visit(deviation);
    });
  }
};

}  // namespace kc
