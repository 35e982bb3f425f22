#include <kernelcheck/any_tensor.h>
#include <kernelcheck/tensor.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "framework/core/allocate.h"
#include "framework/core/fail.h"
#include "framework/core/parts.h"
#include "framework/core/poison.h"

namespace kc {
namespace {

Layout without_mask(Layout layout) {
  layout.mask = nullptr;
  return layout;
}

/// For a tensor whose last axis is strided, where each element would be a run of its own.
void gather_rows(const AnyTensor& tensor, std::byte* to) {
  std::vector<std::int64_t> extents = tensor.shape().extents();
  const std::int64_t length = std::exchange(extents.back(), 1);
  const Layout row_starts{Shape(std::move(extents)), tensor.layout.strides, tensor.layout.offset};
  const auto gather = [&](auto size) {
    const std::int64_t step = tensor.layout.strides.back() * static_cast<std::int64_t>(size);
    row_starts.for_each_run([&](const Layout::Run& run) {
      for (std::int64_t row = 0; row < run.length; ++row) {
        const std::byte* from = tensor.storage->data() + (run.position + row) * size;
        std::byte* const first = to + (run.flat + row) * length * size;
        for (std::int64_t i = 0; i < length; ++i)
          std::memcpy(first + i * size, from + i * step, size);
      }
    });
  };
  switch (tensor.type.size) {
    case 2:
      return gather(std::integral_constant<std::size_t, 2>{});
    case 4:
      return gather(std::integral_constant<std::size_t, 4>{});
    case 8:
      return gather(std::integral_constant<std::size_t, 8>{});
    default:
      return gather(tensor.type.size);
  }
}

}  // namespace

AnyTensor allocate_tensor(ElementType type, const Shape& shape) {
  if (type.size == 0) fail("an element type cannot have size 0");
  if (static_cast<std::size_t>(shape.size()) > Storage::kMaxBytes / type.size) {
    fail(
        "{} elements of {} take more than the {} GiB that one tensor may hold; test a smaller size",
        to_string(shape), to_string(type), Storage::kMaxBytes >> 30);
  }
  return {type, Layout::row_major(shape), std::make_shared<Storage>(shape.size() * type.size)};
}

AnyTensor AnyTensor::empty(ElementType type, const Shape& shape) {
  AnyTensor tensor = allocate_tensor(type, shape);
  fill_with_poison(tensor.storage->bytes(), type.dtype);
  tensor.storage->began_empty = true;
  return tensor;
}

AnyTensor AnyTensor::zeros(ElementType type, const Shape& shape) {
  AnyTensor tensor = allocate_tensor(type, shape);
  std::memset(tensor.data(), 0, tensor.storage->size());
  return tensor;
}

AnyTensor AnyTensor::copy_of(ElementType type, const Shape& shape,
                             std::span<const std::byte> bytes) {
  AnyTensor tensor = allocate_tensor(type, shape);
  if (bytes.size() != tensor.storage->size()) {
    fail("a tensor of shape {} takes {} values of {}, but was given {}", to_string(shape),
         shape.size(), to_string(type),
         static_cast<double>(bytes.size()) / static_cast<double>(type.size));
  }
  std::ranges::copy(bytes, tensor.data());
  return tensor;
}

AnyTensor AnyTensor::clone() const { return {type, layout, storage->clone()}; }

AnyTensor AnyTensor::compact() const {
  AnyTensor copy = allocate_tensor(type, shape());
  copy.layout.mask = layout.mask;
  copy.storage->began_empty = storage->began_empty;
  if (size() > 0 && layout.is_contiguous()) {
    copy_bytes(copy.data(), data(), copy.storage->size());
    return copy;
  }
  if (size() > 1 && shape().extents().back() > 1 && layout.strides.back() != 1) {
    gather_rows(*this, copy.data());
    return copy;
  }
  without_mask(layout).for_each_run([&](const Layout::Run& run) {
    std::memcpy(copy.data() + run.flat * type.size, storage->data() + run.position * type.size,
                run.length * type.size);
  });
  return copy;
}

void AnyTensor::assign(const AnyTensor& source) const {
  if (source.type != type || source.shape() != shape()) {
    fail("cannot assign a {} tensor of {} to a {} tensor of {}; cast or reshape it first",
         to_string(source.shape()), to_string(source.type), to_string(shape()), to_string(type));
  }
  const bool readable_in_place =
      source.storage != storage && without_mask(source.layout).is_contiguous();
  const AnyTensor values = readable_in_place ? source : source.compact();
  layout.for_each_run([&](const Layout::Run& run) {
    std::memcpy(storage->data() + run.position * type.size, values.data() + run.flat * type.size,
                run.length * type.size);
  });
}

void detail::require_element_type(const AnyTensor& tensor, ElementType wanted) {
  if (tensor.type != wanted) {
    fail("the tensor holds {}, not {}; use that element type, or cast the tensor",
         to_string(tensor.type), to_string(wanted));
  }
}

}  // namespace kc
