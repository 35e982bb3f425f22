#pragma once

#include <kernelcheck/dtype.h>

#include <span>
#include <string>
#include <vector>

#include "framework/case/node.h"

/// Single elements, and their types.
namespace kc::cases {

/// Holds any element but a struct exactly.
struct Number {
  long double real = 0;
  long double imaginary = 0;
};

/// How the elements of one number type are read and written.
struct NumberCodec {
  Number (*load)(const std::byte* element);
  /// Floats round to nearest. False for a fraction in an integer type, a finite number beyond the
  /// type's range, and an imaginary part in a real type.
  bool (*store)(const Number& number, std::byte* element);

  static NumberCodec of(DType dtype);
};

/// From the keys `type` and `size` of `holder`.
ElementType read_type(const Node& holder);

/// A number, or a string that spells NaN or an infinity.
long double read_real(const Node& node);

/// The bytes of one element.
std::vector<std::byte> read_element(const Node& node, ElementType type);

/// JSON that `read_element` turns into the same bytes.
std::string element_json(std::span<const std::byte> element, ElementType type);

}  // namespace kc::cases
