#pragma once

#include <kernelcheck/dtype.h>

#include <initializer_list>

namespace kc {

namespace detail {

void require_listed(DType dtype, std::initializer_list<DType> listed);

template <class First, class... Rest, class Body>
decltype(auto) call_with_type(DType dtype, Body& body) {
  if constexpr (sizeof...(Rest) > 0) {
    if (dtype != kc::dtype_of<First>) return call_with_type<Rest...>(dtype, body);
  }
  return body.template operator()<First>();
}

}  // namespace detail

/// Calls `body`, such as `[&]<class T>() {...}`, with the one of `Types` that `dtype` stands for,
/// and returns its result. Throws when there is none. By default `Types` are the floating-point
/// types of 16 bits and more, which takes <kernelcheck/eigen.h>.
template <class... Types, class Body>
decltype(auto) with_type(DType dtype, Body&& body) {
  if constexpr (sizeof...(Types) == 0) {
    return with_type<half, bfloat16, float, double>(dtype, body);
  } else {
    detail::require_listed(dtype, {dtype_of<Types>...});
    return detail::call_with_type<Types...>(dtype, body);
  }
}

}  // namespace kc
