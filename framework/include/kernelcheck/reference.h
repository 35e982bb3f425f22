#pragma once

#include <kernelcheck/out_of_line.h>
#include <kernelcheck/tensor.h>

#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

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

template <class T>
concept Number =
    std::is_arithmetic_v<T> || (Complex<T> && !MatrixExpression<T>) || std::is_same_v<T, half> ||
    std::is_same_v<T, bfloat16> || std::is_same_v<T, fp8_e4m3> || std::is_same_v<T, fp8_e5m2>;

/// No tensor holds long double. This gives `i64` or `u64` where only that keeps every value, and
/// otherwise `f64`. Throws on a number that overflows it.
AnyTensor narrowed(std::span<const long double> values);

/// Row-major, for a caller that sets every element.
AnyTensor uninitialized(ElementType type, const Shape& shape);

template <class Map, class Matrix>
void assign(Map map, const Matrix& expression) {
  // Eigen would start its inner loop anew for each element of a row-major column.
  if constexpr (Map::IsRowMajor && requires { expression.functor(); }) {
    if (expression.cols() == 1) return static_cast<void>(map.col(0) = expression.col(0));
  }
  map = expression;
}

template <MatrixExpression Matrix>
AnyTensor evaluate(const Matrix& expression) {
  if constexpr (requires { expression.toDenseMatrix(); }) {
    return evaluate(expression.toDenseMatrix());  // Triangular and diagonal views.
  } else if constexpr (requires { expression.toDense(); }) {
    return evaluate(expression.toDense());  // Sparse matrices.
  } else if constexpr (std::is_same_v<typename Matrix::Scalar, long double>) {
    const auto& matrix = expression.eval();
    std::vector<long double> values;
    values.reserve(matrix.size());
    for (std::int64_t i = 0; i < matrix.size(); ++i)
      values.push_back(matrix(i / matrix.cols(), i % matrix.cols()));
    return narrowed(values).reshape({matrix.rows(), matrix.cols()});
  } else {
    using Plain = typename Matrix::PlainObject;
    using Element = typename Matrix::Scalar;
    const Shape shape{expression.rows(), expression.cols()};
    AnyTensor tensor = uninitialized(element_type_of<Element>, shape);
    detail::assign(Plain::Map(reinterpret_cast<Element*>(tensor.data()), shape[0], shape[1]),
                   expression);
    if (!Plain::IsRowMajor) tensor.layout.strides = {1, shape[0]};
    return tensor.layout.is_contiguous() ? tensor : tensor.compact();
  }
}

template <Sequence Values>
AnyTensor evaluate(const Values& values) {
  using Element = std::iter_value_t<decltype(std::begin(values))>;
  if constexpr (std::is_same_v<Element, long double>) {
    return narrowed(std::vector(std::begin(values), std::end(values)));
  } else {
    AnyTensor tensor = uninitialized(element_type_of<Element>, {std::size(values)});
    auto* next = reinterpret_cast<Element*>(tensor.data());
    for (const auto& value : values) *next++ = value;
    return tensor;
  }
}

}  // namespace detail

/// Values that a matcher keeps. They are a copy, so that they can neither dangle nor be overwritten
/// by a launch.
class Reference {
 public:
  Reference(const AnyTensor& tensor) : Reference(tensor.compact(), Form::tensor) {}
  template <class T>
  Reference(const Tensor<T>& tensor) : Reference(tensor.any()) {}
  /// A vector, span or array, which has rank 1.
  Reference(const detail::Sequence auto& values)
      : Reference(detail::evaluate(values), Form::tensor) {}
  template <detail::Number T>
  Reference(std::initializer_list<T> values) : Reference(detail::evaluate(values), Form::tensor) {}
  Reference(std::initializer_list<double> values)
      : Reference(detail::evaluate(values), Form::tensor) {}
  Reference(const detail::MatrixExpression auto& matrix)
      : Reference(detail::evaluate(matrix), Form::matrix) {}
  template <detail::Number T>
  Reference(const T& number)
      : Reference(detail::evaluate(std::span(&number, 1)).reshape({}), Form::number) {}
  KC_DECLARE_COPIES(Reference);

  const AnyTensor& values() const { return *values_; }

  /// The values, in `shape` if they can stand for it. A number stands for every element. Eigen has
  /// no rank below 2, so its n by 1 stands for {n} too, and its 1 by 1 for a scalar.
  AnyTensor values_for(const Shape& shape) const;
  /// These values and `expected`, in one shape if they can be.
  std::pair<AnyTensor, AnyTensor> beside(const Reference& expected) const;

 private:
  friend class Operand;
  enum class Form { tensor, matrix, number };

  Reference(AnyTensor values, Form form);

  std::shared_ptr<AnyTensor> values_;
  Form form_;
};

/// A `Reference` for a function's parameter. Copying a large tensor takes longer than comparing it,
/// so this one borrows. The copy is made only if a `Reference` made from it outlives the statement,
/// or a launch writes its outputs back first.
class Operand : public Reference {
 public:
  using Reference::Reference;
  Operand(const AnyTensor& tensor);
  template <class T>
  Operand(const Tensor<T>& tensor) : Operand(tensor.any()) {}
  Operand(const Reference& reference) : Reference(reference) {}
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand();

  /// For a matcher to keep. A tensor of up to 1 MiB is copied now, so that not even the rest of the
  /// statement can change it.
  const Reference& kept() const;

  /// Gives each one on this thread its own copy.
  static void end_loans();

 private:
  bool is_borrowed_ = false;
};

}  // namespace kc
