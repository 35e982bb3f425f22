#include "framework/compare/values.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "framework/compare/loops.h"
#include "framework/core/fail.h"
#include "framework/core/numbers.h"
#include "framework/core/poison.h"

namespace kc {
namespace {

AnyTensor dense(const AnyTensor& tensor) {
  if (tensor.type.dtype == structure) {
    fail(
        "cannot compare {} elements as numbers; use BitwiseEqual, or compare a tensor of each "
        "field",
        to_string(tensor.type));
  }
  const bool in_order = tensor.layout.is_contiguous() ||
                        Layout{tensor.shape(), tensor.layout.strides}.is_contiguous();
  return in_order ? tensor : tensor.compact();
}

}  // namespace

Values::Values(const AnyTensor& tensor) : tensor_(dense(tensor)) {
  if (is_integer(dtype())) unset_integers_ = unset_bytes(*tensor_.storage, tensor_.type);
}

bool Values::is_unset(std::int64_t flat) const {
  const std::size_t size = tensor_.type.size;
  const std::size_t at = (tensor_.layout.offset + flat) * size;
  if (is_integer(dtype())) {
    const auto range = std::ranges::upper_bound(unset_integers_, at, {}, &ByteRange::end);
    return range != unset_integers_.end() && range->begin <= at;
  }
  // No arithmetic gives this NaN, so it is poison whichever tensor it has reached.
  std::array<std::byte, sizeof(double)> poison{};
  fill_with_poison(poison, dtype());
  const std::size_t part = is_complex(dtype()) ? size / 2 : size;
  const std::byte* element = tensor_.storage->data() + at;
  return std::memcmp(element, poison.data(), part) == 0 ||
         std::memcmp(element + size - part, poison.data(), part) == 0;
}

template <class Number>
void Values::read(std::int64_t first, std::span<Number> numbers) const {
  const std::byte* elements = bytes(first);
  if constexpr (std::is_same_v<Number, double>) {
    loops().widen(dtype(), elements, numbers);
  } else {
    with_number_type(dtype(), [&]<class T>() {
      const auto* from = reinterpret_cast<const T*>(elements);
      if constexpr (detail::Complex<Number> && !detail::Complex<T>) {
        std::transform(from, from + numbers.size(), numbers.begin(),
                       [](T element) { return static_cast<double>(widened(element)); });
      } else if constexpr (detail::Complex<Number> || !detail::Complex<T>) {
        std::transform(from, from + numbers.size(), numbers.begin(),
                       [](T element) { return static_cast<Number>(widened(element)); });
      }
    });
  }
  if (unset_integers_.empty()) return;
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    if (is_unset(first + i)) numbers[i] = std::numeric_limits<double>::quiet_NaN();
  }
}

template void Values::read(std::int64_t, std::span<double>) const;
template void Values::read(std::int64_t, std::span<long double>) const;
template void Values::read(std::int64_t, std::span<std::complex<double>>) const;

}  // namespace kc
