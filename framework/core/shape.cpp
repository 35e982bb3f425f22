#include <kernelcheck/indices.h>
#include <kernelcheck/shape.h>

#include <algorithm>
#include <ostream>

#include "framework/core/fail.h"

namespace kc {

Shape::Shape(std::vector<std::int64_t> extents) : extents_(std::move(extents)) {
  // Zeros are left out of this product, so that the strides of an empty tensor fit as well.
  std::int64_t span = 1;
  for (const std::int64_t extent : extents_) {
    if (extent < 0) fail("the shape {} has a negative extent", to_string(*this));
    if (__builtin_mul_overflow(span, std::max<std::int64_t>(extent, 1), &span)) {
      fail("the shape {} has more elements than 64 bits can count", to_string(*this));
    }
    size_ *= extent;
  }
}

std::int64_t Shape::operator[](int axis) const {
  if (axis < 0 || axis >= rank()) {
    fail("the shape {} has no axis {}: its rank is {}", to_string(*this), axis, rank());
  }
  return extents_[axis];
}

std::string to_string(const Shape& shape) {
  return shape.rank() == 0 ? "scalar" : fmt::to_string(fmt::join(shape.extents(), "x"));
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << to_string(shape);
}

void detail::reject_index_count(const Shape& shape) {
  fail(
      "the shape {} has rank {}, but the function does not take that many indices; it must take "
      "one for each of 1 to 8 axes",
      to_string(shape), shape.rank());
}

}  // namespace kc
