#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace kc {

/// The extents of a tensor, outermost first. `Shape{}` has rank 0 and one element.
class Shape {
 public:
  /// Throws on a negative extent, and on more elements than an `int64_t` can count.
  explicit Shape(std::vector<std::int64_t> extents);

  template <std::integral... Extents>
  Shape(Extents... extents)
      : Shape(std::vector<std::int64_t>{static_cast<std::int64_t>(extents)...}) {}

  int rank() const { return static_cast<int>(extents_.size()); }
  /// The number of elements.
  std::int64_t size() const { return size_; }
  /// Throws unless `0 <= axis < rank()`.
  std::int64_t operator[](int axis) const;
  const std::vector<std::int64_t>& extents() const { return extents_; }

  bool operator==(const Shape&) const = default;

 private:
  std::vector<std::int64_t> extents_;
  std::int64_t size_ = 1;
};

/// Such as "33x65"; "scalar" for rank 0.
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& stream, const Shape& shape);

}  // namespace kc
