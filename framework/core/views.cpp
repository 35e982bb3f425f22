#include "framework/core/views.h"

#include <kernelcheck/any_tensor.h>
#include <kernelcheck/tensor.h>

#include <algorithm>
#include <utility>

#include "framework/core/fail.h"

namespace kc {
namespace {

/// Applies `change`, which maps an unmasked layout to a view of it, to the tensor and its mask.
template <class Change>
AnyTensor rearranged(const AnyTensor& tensor, Change change) {
  AnyTensor view{tensor.type, change(tensor.layout), tensor.storage};
  if (const auto& old_mask = tensor.layout.mask) {
    std::vector<bool> mask(view.size());
    change(Layout::row_major(tensor.shape())).for_each_run([&](const Layout::Run& run) {
      std::copy_n(old_mask->begin() + run.position, run.length, mask.begin() + run.flat);
    });
    view.layout.mask = std::make_shared<const std::vector<bool>>(std::move(mask));
  }
  return view;
}

}  // namespace

std::optional<std::int64_t> elements_needed(const Layout& layout) {
  if (layout.offset < 0) return std::nullopt;
  if (layout.shape.size() == 0) return layout.offset;
  std::int64_t lowest = layout.offset;
  std::int64_t highest = layout.offset;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach)) return {};
    std::int64_t& bound = reach < 0 ? lowest : highest;
    if (__builtin_add_overflow(bound, reach, &bound)) return std::nullopt;
  }
  if (lowest < 0 || highest == INT64_MAX) return std::nullopt;
  return highest + 1;
}

AnyTensor AnyTensor::view(const Shape& shape, std::vector<std::int64_t> strides,
                          std::int64_t offset) const {
  if (layout.mask) fail("new strides would lose the tensor's mask; take the view, then mask it");
  if (std::ssize(strides) != shape.rank()) {
    fail("a view of shape {} takes {} strides, but was given {}", to_string(shape), shape.rank(),
         strides.size());
  }
  Layout wanted{shape, std::move(strides)};
  const auto capacity = static_cast<std::int64_t>(storage->size() / type.size);
  if (__builtin_add_overflow(layout.offset, offset, &wanted.offset) ||
      elements_needed(wanted).value_or(INT64_MAX) > capacity) {
    fail(
        "a view of shape {} with strides ({}) and offset {} reaches outside the {} elements of its "
        "storage; strides and offsets count elements, not bytes",
        to_string(shape), fmt::join(wanted.strides, ", "), offset, capacity);
  }
  return {type, std::move(wanted), storage};
}

AnyTensor AnyTensor::slice(int axis, std::int64_t begin, std::int64_t end,
                           std::int64_t step) const {
  if (begin < 0 || begin > end || end > shape()[axis]) {
    fail("cannot slice [{}, {}) from axis {} of shape {}; it takes 0 <= begin <= end <= {}", begin,
         end, axis, to_string(shape()), shape()[axis]);
  }
  if (step < 1)
    fail("a slice's step is {}, but must be positive; view() can reverse an axis", step);
  std::vector<std::int64_t> extents = shape().extents();
  extents[axis] = begin == end ? 0 : (end - begin - 1) / step + 1;
  const Shape sliced(std::move(extents));
  return rearranged(*this, [&](Layout view) {
    view.shape = sliced;
    if (sliced.size() == 0) return view;
    view.offset += begin * view.strides[axis];
    if (sliced[axis] > 1) view.strides[axis] *= step;
    return view;
  });
}

AnyTensor AnyTensor::reshape(const Shape& shape) const {
  if (shape.size() != size()) {
    fail("cannot reshape {} ({} elements) to {} ({} elements)", to_string(layout.shape), size(),
         to_string(shape), shape.size());
  }
  if (!Layout{layout.shape, layout.strides}.is_contiguous()) {
    fail("cannot reshape a view with strides ({}), which is not contiguous; call compact() first",
         fmt::join(layout.strides, ", "));
  }
  return {type, {shape, Layout::row_major(shape).strides, layout.offset, layout.mask}, storage};
}

AnyTensor AnyTensor::transpose(int axis_a, int axis_b) const {
  std::vector<std::int64_t> extents = shape().extents();
  const std::int64_t extent_a = shape()[axis_a];
  const std::int64_t extent_b = shape()[axis_b];
  extents[axis_a] = extent_b;
  extents[axis_b] = extent_a;
  return rearranged(*this, [&](Layout view) {
    view.shape = Shape(extents);
    std::swap(view.strides[axis_a], view.strides[axis_b]);
    return view;
  });
}

AnyTensor AnyTensor::masked(std::vector<bool> mask) const {
  if (std::ssize(mask) != size()) {
    fail("a mask for shape {} takes {} entries, but was given {}", to_string(shape()), size(),
         mask.size());
  }
  for (std::int64_t flat = 0; layout.mask && flat < size(); ++flat) {
    if (!layout.includes(flat)) mask[flat] = false;
  }
  AnyTensor view = *this;
  view.layout.mask = std::make_shared<const std::vector<bool>>(std::move(mask));
  return view;
}

AnyTensor detail::as_matrix(const AnyTensor& tensor) {
  const int rank = tensor.shape().rank();
  if (rank > 2) {
    fail("kc::as_eigen takes rank 2 at most, but the shape is {}; slice or reshape the tensor",
         to_string(tensor.shape()));
  }
  if (tensor.layout.mask)
    fail("an Eigen matrix has no mask; give kc::as_eigen the unmasked tensor");
  if (rank == 2) return tensor;
  return tensor.view({tensor.size(), 1}, {rank == 1 ? tensor.layout.strides[0] : 1, 1}, 0);
}

}  // namespace kc
