// What AnyTensor does with the values of its elements: casting and printing.

#include "framework/core/elements.h"

#include <algorithm>
#include <limits>
#include <ostream>
#include <utility>

#include "framework/core/allocate.h"
#include "framework/core/fail.h"
#include "framework/core/numbers.h"

namespace kc {

std::string element_text(const AnyTensor& tensor, std::int64_t flat) {
  const std::byte* element =
      tensor.storage->data() + tensor.layout.position_of(flat) * tensor.type.size;
  if (tensor.type.dtype == structure) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(element);
    return fmt::format("<{:02x}>", fmt::join(bytes, bytes + tensor.type.size, ""));
  }
  return with_number_type(tensor.type.dtype, [&]<class T>() {
    const auto value = widened(*reinterpret_cast<const T*>(element));
    if constexpr (detail::Complex<T>) {
      return fmt::format("{}{:+}i", value.real(), value.imag());
    } else {
      return fmt::to_string(value);
    }
  });
}

namespace {

/// Whether `To` holds `value`, once it is rounded or truncated.
template <class To, class From>
bool can_hold(From value) {
  if constexpr (detail::Complex<From> && !detail::Complex<To>) {
    return value.imag() == 0 && can_hold<To>(value.real());
  } else if constexpr (!std::is_integral_v<To>) {
    return true;
  } else if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value);
  } else {
    // Both limits are zero or a power of two, so they are exact in `From`.
    constexpr To kHalfRange = std::numeric_limits<To>::max() / 2 + 1;
    return std::trunc(value) >= static_cast<From>(std::numeric_limits<To>::min()) &&
           value < 2 * static_cast<From>(kHalfRange);
  }
}

template <class To, class From>
To convert(From value) {
  if constexpr (detail::Complex<From> && !detail::Complex<To>) {
    return convert<To>(value.real());
  } else if constexpr (detail::Complex<To> && !detail::Complex<From>) {
    return To(round_to<typename To::value_type>(value));
  } else {
    return round_to<To>(value);
  }
}

/// Returns how many it converted before meeting a value that `To` cannot hold.
template <class To, class From>
std::int64_t convert_elements(const std::byte* from, std::byte* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = widened(reinterpret_cast<const From*>(from)[i]);
    if (!can_hold<To>(value)) return i;
    reinterpret_cast<To*>(to)[i] = convert<To>(value);
  }
  return count;
}

}  // namespace

AnyTensor AnyTensor::cast(DType dtype) const {
  if (type.dtype == structure || dtype == structure) {
    fail("cannot cast {} to {}: only numbers convert", to_string(type), to_string(dtype));
  }
  if (dtype == type.dtype) return compact();
  const auto convert_run = with_number_type(type.dtype, [&]<class From>() {
    return with_number_type(dtype, []<class To>() { return &convert_elements<To, From>; });
  });
  const ElementType to = ElementType::of(dtype);
  AnyTensor result = layout.mask ? empty(to, shape()) : allocate_tensor(to, shape());
  result.layout.mask = layout.mask;
  layout.for_each_run([&](const Layout::Run& run) {
    const std::int64_t done = convert_run(storage->data() + run.position * type.size,
                                          result.data() + run.flat * to.size, run.length);
    if (done == run.length) return;
    fail("cannot cast {} to {}, which cannot hold the value {} at index ({})", to_string(type),
         to_string(dtype), element_text(*this, run.flat + done),
         fmt::join(layout.index_of(run.flat + done), ", "));
  });
  return result;
}

std::ostream& operator<<(std::ostream& stream, const AnyTensor& tensor) {
  constexpr std::int64_t kShown = 8;
  std::vector<std::string> shown;
  for (std::int64_t flat = 0; flat < std::min(tensor.size(), kShown); ++flat) {
    shown.push_back(tensor.layout.includes(flat) ? element_text(tensor, flat) : "_");
  }
  if (tensor.size() > kShown) shown.emplace_back("...");
  return stream << fmt::format("{}[{}] {{{}}}", to_string(tensor.type), to_string(tensor.shape()),
                               fmt::join(shown, ", "));
}

}  // namespace kc
