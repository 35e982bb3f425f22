#pragma once

#include <kernelcheck/dtype.h>
#include <kernelcheck/layout.h>
#include <kernelcheck/storage.h>

#include <iosfwd>
#include <memory>
#include <vector>

namespace kc {

/// A tensor whose element type is known only at run time. Unlike a `Tensor`, it is a handle:
/// copies share their elements. Every function throws `Error` on a bad axis, range or shape.
struct AnyTensor {
  ElementType type;
  Layout layout;
  std::shared_ptr<Storage> storage;

  /// Filled with poison, which is a NaN in floating-point types.
  static AnyTensor empty(ElementType type, const Shape& shape);
  static AnyTensor zeros(ElementType type, const Shape& shape);
  /// `bytes` are the elements in row-major order.
  static AnyTensor copy_of(ElementType type, const Shape& shape, std::span<const std::byte> bytes);

  const Shape& shape() const { return layout.shape; }
  std::int64_t size() const { return layout.shape.size(); }
  /// The element at index zero.
  std::byte* data() const { return storage->data() + layout.offset * type.size; }

  // Views, which share the storage.

  /// `offset` counts from this tensor's first element.
  AnyTensor view(const Shape& shape, std::vector<std::int64_t> strides, std::int64_t offset) const;
  /// Every `step`th index in [begin, end) along `axis`.
  AnyTensor slice(int axis, std::int64_t begin, std::int64_t end, std::int64_t step) const;
  AnyTensor reshape(const Shape& shape) const;
  AnyTensor transpose(int axis_a, int axis_b) const;
  /// `mask` is by flat index, and narrows any mask that is already there.
  AnyTensor masked(std::vector<bool> mask) const;

  // Copies, which share nothing.

  /// The whole storage, under the same layout.
  AnyTensor clone() const;
  /// Row-major, keeping the mask.
  AnyTensor compact() const;
  /// Row-major, keeping the mask. Floats round to nearest even, once; into an integer they
  /// truncate. A value that the integer type cannot hold throws; the 8-bit floats saturate.
  AnyTensor cast(DType dtype) const;

  /// Copies `source`, of the same type and shape, into the included elements.
  void assign(const AnyTensor& source) const;
};

/// The type, the shape and the first few elements.
std::ostream& operator<<(std::ostream& stream, const AnyTensor& tensor);

}  // namespace kc
