#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/out_of_line.h>
#include <kernelcheck/reference.h>

#include <functional>
#include <ostream>
#include <string>
#include <utility>

namespace kc {

/// A matcher of a tensor, vector, span, Eigen expression or number.
class ValuesMatcher {
 public:
  using is_gtest_matcher = void;
  /// Writes what follows "is" or "is not", such as "close to ...".
  using Describe = std::function<void(std::ostream&)>;
  /// `explanation` is null when nobody listens.
  using Judge = std::function<bool(const Reference& actual, std::ostream* explanation)>;

  ValuesMatcher(Describe describe, Judge judge);
  KC_DECLARE_COPIES(ValuesMatcher);

  bool MatchAndExplain(const Operand& actual, std::ostream* explanation) const {
    return judge_(actual, explanation);
  }
  void DescribeTo(std::ostream* stream) const { describe_(*stream << "is "); }
  void DescribeNegationTo(std::ostream* stream) const { describe_(*stream << "is not "); }

  /// For a judge: explains a verdict that has `passed()` and can be printed, and returns it.
  static bool report(const auto& verdict, std::ostream* explanation) {
    if (explanation != nullptr) *explanation << "where\n" << verdict;
    return verdict.passed();
  }

 private:
  Describe describe_;
  Judge judge_;
};

}  // namespace kc

namespace Eigen {

/// Left to itself, GoogleTest would print every element of a matrix that fails to match.
template <kc::detail::MatrixExpression Matrix>
  requires kc::detail::Number<typename Matrix::Scalar> &&
           requires(const Matrix& matrix, std::ostream& stream) { stream << matrix; }
void PrintTo(const Matrix& matrix, std::ostream* stream) {
  if (matrix.size() <= 64 && matrix.rows() <= 8) {
    *stream << matrix;
  } else {
    *stream << kc::detail::evaluate(matrix);
  }
}

}  // namespace Eigen
