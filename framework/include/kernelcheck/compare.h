#pragma once

#include <kernelcheck/any_tensor.h>

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace kc {

/// An element is close when |actual - expected| <= atol + rtol * |expected|.
///
/// With neither bound given, `rtol` is `default_rtol` of the actual's type, and `atol` is `rtol`
/// times the median |expected|. With only one given, the other is zero.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
  /// Accepts a NaN where a NaN is expected. The poison of `kc::empty` still fails.
  bool equal_nan = false;
};

/// Zero for integers.
double default_rtol(DType dtype);

struct Mismatch {
  std::vector<std::int64_t> index;
  std::string actual;
  std::string expected;
  double error = 0;  ///< Infinite where either side is NaN or infinite.
  double allowed = 0;
};

/// The verdict on two tensors. The fields after `mismatches` are set only when there are some.
struct Comparison {
  /// Why the elements could not be compared, which is a failure.
  std::string obstacle;
  std::int64_t compared = 0;
  std::int64_t mismatches = 0;

  std::vector<Mismatch> worst;  ///< A few, furthest beyond their tolerance first.
  std::string tolerance;        ///< The bound that was applied, in words.
  std::vector<std::string> hints;

  bool passed() const { return obstacle.empty() && mismatches == 0; }
};

/// Compares the elements that both masks include. The element types may differ. Throws `Error` on
/// struct elements, and on a tolerance that is negative or not finite.
Comparison compare_close(const AnyTensor& actual, const AnyTensor& expected,
                         const Tolerance& tolerance = {});

/// A few lines, at any size.
std::ostream& operator<<(std::ostream& stream, const Comparison& comparison);

}  // namespace kc
