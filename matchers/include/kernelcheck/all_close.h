#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/compare.h>
#include <kernelcheck/reference.h>

#include <iosfwd>
#include <utility>

namespace kc {

class AllCloseMatcher {
 public:
  using is_gtest_matcher = void;

  AllCloseMatcher(Reference expected, const Tolerance& tolerance)
      : expected_(std::move(expected)), tolerance_(tolerance) {}

  bool MatchAndExplain(const AnyTensor& actual, std::ostream* explanation) const;
  template <class T>
  bool MatchAndExplain(const Tensor<T>& actual, std::ostream* explanation) const {
    return MatchAndExplain(actual.any(), explanation);
  }
  void DescribeTo(std::ostream* stream) const;
  void DescribeNegationTo(std::ostream* stream) const;

 private:
  Reference expected_;
  Tolerance tolerance_;
};

/// Matches a tensor of the same shape whose elements are all within `tolerance` of `expected`: a
/// tensor, vector, span or Eigen expression, of any numeric type.
///
///     EXPECT_THAT(y, kc::AllClose(2.0f * kc::as_eigen(x), {.rtol = 1e-6}));
inline AllCloseMatcher AllClose(Reference expected, const Tolerance& tolerance = {}) {
  return {std::move(expected), tolerance};
}

}  // namespace kc
