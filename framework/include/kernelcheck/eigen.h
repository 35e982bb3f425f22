#pragma once

#include <kernelcheck/tensor.h>

#include <Eigen/Core>
#include <memory>
#include <type_traits>

namespace kc {

namespace detail {

/// Eigen copies a map's stride into every expression that uses the map, so holding the storage
/// here keeps it alive for as long as any of them.
struct OwningStride : Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic> {
  explicit OwningStride(const AnyTensor& matrix)
      : Stride(matrix.layout.strides[0], matrix.layout.strides[1]), storage(matrix.storage) {}

  std::shared_ptr<Storage> storage;
};

template <class T>
using RowMajorMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace detail

/// What `as_eigen` returns. `T` is const for a const tensor.
template <class T>
using EigenMap = Eigen::Map<
    std::conditional_t<std::is_const_v<T>, const detail::RowMajorMatrix<std::remove_const_t<T>>,
                       detail::RowMajorMatrix<T>>,
    Eigen::Unaligned, detail::OwningStride>;

namespace detail {

template <class T>
EigenMap<T> map_of(const AnyTensor& tensor) {
  const AnyTensor matrix = as_matrix(tensor);
  return EigenMap<T>(reinterpret_cast<T*>(matrix.data()), matrix.shape()[0], matrix.shape()[1],
                     OwningStride(matrix));
}

}  // namespace detail

/// A matrix that shares the tensor's elements and keeps them alive. Rank 1 is n by 1, and rank 0
/// is 1 by 1. Throws on a higher rank, and on a mask.
template <class T>
EigenMap<const T> as_eigen(const Tensor<T>& tensor) {
  return detail::map_of<const T>(tensor.any());
}
template <class T>
EigenMap<T> as_eigen(Tensor<T>& tensor) {
  return detail::map_of<T>(tensor.any());
}
template <class T>
EigenMap<T> as_eigen(Tensor<T>&& tensor) {
  return detail::map_of<T>(tensor.any());
}

/// Evaluates a matrix or array expression. One that is a column vector by type gives rank 1.
template <class Derived>
Tensor<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& expression) {
  using T = typename Derived::Scalar;
  const Eigen::Index rows = expression.rows();
  const Eigen::Index columns = expression.cols();
  Tensor<T> tensor = zeros<T>(Derived::ColsAtCompileTime == 1 ? Shape{rows} : Shape{rows, columns});
  Eigen::Map<detail::RowMajorMatrix<T>>(tensor.data(), rows, columns) =
      expression.derived().matrix();
  return tensor;
}

}  // namespace kc
