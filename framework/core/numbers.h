#pragma once

#include <kernelcheck/with_type.h>

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

namespace kc {

template <class T>
concept NarrowFloat = sizeof(T) < sizeof(float) && is_float(dtype_of<T>);

/// `with_type` over every type but `structure`.
template <class Body>
decltype(auto) with_number_type(DType dtype, Body&& body) {
  return with_type<float, double, half, bfloat16, fp8_e4m3, fp8_e5m2, std::complex<float>,
                   std::complex<double>, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                   std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(dtype, body);
}

/// The same number in a type that has arithmetic of its own.
template <class T>
auto widened(T value) {
  if constexpr (NarrowFloat<T>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

/// The nearest value of a floating-point type, with ties to even.
template <class To, class From>
To round_to(From value) {
  if constexpr (NarrowFloat<To>) {
    // Eigen converts from float. Rounding to that with an odd last bit when it is inexact keeps
    // the second rounding from seeing a tie that the value was only close to.
    using Exact = std::conditional_t<std::is_integral_v<From>, long double, From>;
    const auto exact = static_cast<Exact>(value);
    const auto nearest = static_cast<float>(value);
    auto bits = std::bit_cast<std::uint32_t>(nearest);
    if (std::abs(nearest) > std::abs(exact)) --bits;
    if (nearest != exact) bits |= 1;
    return To(std::bit_cast<float>(bits));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace kc
