#pragma once

#include <kernelcheck/tensor.h>

#include <iterator>
#include <type_traits>

namespace kc {
namespace detail {

// Recognises Eigen's expressions without the compile time of its headers.
template <class T>
concept MatrixExpression = requires(const T& matrix) {
  typename T::Scalar;
  matrix.rows();
  matrix.cols();
};

template <class T>
concept Sequence = !MatrixExpression<T> && requires(const T& values) {
  std::begin(values);
  std::size(values);
};

// No tensor holds long double.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, long double>, double, T>;

template <MatrixExpression Matrix>
AnyTensor evaluate(const Matrix& expression) {
  if constexpr (requires { expression.toDenseMatrix(); }) {
    return evaluate(expression.toDenseMatrix());  // Triangular and diagonal views.
  } else {
    using Element = Stored<typename Matrix::Scalar>;
    const auto& matrix = expression.eval();
    auto tensor = zeros<Element>({matrix.rows(), matrix.cols()});
    Element* next = tensor.data();
    for (std::int64_t row = 0; row < matrix.rows(); ++row) {
      for (std::int64_t column = 0; column < matrix.cols(); ++column) {
        *next++ = static_cast<Element>(matrix.coeff(row, column));
      }
    }
    return tensor.any();
  }
}

template <Sequence Values>
AnyTensor evaluate(const Values& values) {
  using Element = Stored<std::iter_value_t<decltype(std::begin(values))>>;
  auto tensor = zeros<Element>({std::size(values)});
  Element* next = tensor.data();
  for (const auto& value : values) *next++ = static_cast<Element>(value);
  return tensor.any();
}

}  // namespace detail

/// The values that a matcher expects. It copies them, so that they can neither dangle nor be
/// overwritten by a launch.
class Reference {
 public:
  Reference(const AnyTensor& tensor) : values_(tensor.compact()) {}
  template <class T>
  Reference(const Tensor<T>& tensor) : Reference(tensor.any()) {}
  /// A vector, span or array, which has rank 1.
  Reference(const detail::Sequence auto& values) : values_(detail::evaluate(values)) {}
  Reference(const detail::MatrixExpression auto& matrix)
      : values_(detail::evaluate(matrix)), is_matrix_(true) {}

  const AnyTensor& values() const { return values_; }

  /// Eigen has no rank below 2, so its n by 1 stands for {n} too, and its 1 by 1 for a scalar.
  AnyTensor values_for(const Shape& actual) const {
    const bool same = is_matrix_ && actual.rank() < 2 && values_.shape() == Shape{actual.size(), 1};
    return same ? values_.reshape(actual) : values_;
  }

 private:
  AnyTensor values_;
  bool is_matrix_ = false;
};

}  // namespace kc
