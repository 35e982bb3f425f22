#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "framework/ptx/syntax.h"

/// The values that one lane holds.
namespace kc::cpu {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

template <class T>
inline constexpr U32 kBits = 8 * sizeof(T);

/// How a register holds a `T`.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, U64, U32>;

/// A narrow integer is extended by its own signedness, as PTX does for a wider destination.
template <class T>
constexpr Lane<T> to_lane(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<Lane<T>>(value);
  } else {
    return static_cast<Lane<T>>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

template <class T>
constexpr T from_lane(Lane<T> lane) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(lane);
  } else {
    return static_cast<T>(lane);
  }
}

template <class T>
constexpr ptx::Type type_of() {
  using enum ptx::Type::Kind;
  return {std::same_as<T, bool>    ? predicate
          : std::floating_point<T> ? floating
          : std::is_signed_v<T>    ? signed_int
                                   : unsigned_int,
          sizeof(T)};
}

/// Such as ".s32".
template <class T>
std::string suffix_of() {
  return (std::floating_point<T> ? ".f"
          : std::is_signed_v<T>  ? ".s"
                                 : ".u") +
         std::to_string(kBits<T>);
}

/// Such as ".b32".
template <class T>
std::string bits_suffix_of() {
  return ".b" + std::to_string(kBits<T>);
}

/// What `.ftz` does to each single-precision input and result.
template <class T>
constexpr T flush(T value) {
  if constexpr (std::same_as<T, float>) {
    const U32 bits = std::bit_cast<U32>(value);
    return std::bit_cast<float>((bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits);
  } else {
    return value;
  }
}

/// Single-precision arithmetic has one NaN, whatever the host would have passed on.
template <std::floating_point T>
constexpr T canonical(T value) {
  if constexpr (std::same_as<T, float>) {
    return std::isnan(value) ? std::bit_cast<float>(0x7FFFFFFF) : value;
  } else {
    return value;
  }
}

/// `result`, unless `operand` is a NaN, which double precision passes on. Left to the host, which
/// of two NaNs wins, and whether it is made quiet, depends on the SIMD target.
template <std::floating_point T>
constexpr T unless_nan_in(T operand, T result) {
  if constexpr (std::same_as<T, float>) {
    return canonical(result);
  } else {
    return std::isnan(operand) ? from_lane<T>(to_lane(operand) | U64{1} << 51) : result;
  }
}

/// `.sat`, which turns a NaN into zero.
template <std::floating_point T>
constexpr T saturate(T value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

/// A NaN loses to a number, and -0 is less than +0.
template <std::floating_point T>
constexpr T lesser_number(T a, T b) {
  const T ordered = a == b ? from_lane<T>(to_lane(a) | to_lane(b)) : a < b ? a : b;
  return canonical(std::isnan(b) ? a : ordered);
}

template <std::floating_point T>
constexpr T greater_number(T a, T b) {
  const T ordered = a == b ? from_lane<T>(to_lane(a) & to_lane(b)) : a > b ? a : b;
  return canonical(std::isnan(b) ? a : ordered);
}

}  // namespace kc::cpu
