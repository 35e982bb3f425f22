#pragma once

#include <kernelcheck/any_tensor.h>
#include <kernelcheck/rng.h>

#include <string>
#include <vector>

namespace kc::builtins {

/// Holds every value of OpenCL C's scalar types exactly.
using Number = long double;
using Numbers = std::vector<Number>;
__extension__ using Wide = __int128;

enum class Rounding { nearest, zero, up, down };

struct Type {
  std::string name;  ///< As OpenCL C spells it.
  DType dtype = f32;
  int digits = 0;        ///< Of a float's significand.
  int max_exponent = 0;  ///< Of a float's greatest power of two.

  bool is_float() const { return digits != 0; }
  int bits() const;
  /// The finite limits.
  Number least() const;
  Number most() const;
  /// The integer type of the same size.
  const Type& integer(bool is_signed) const;

  /// The distance between this floating-point type's values around `x`.
  Number ulp(Number x) const;
  /// To a value of this type, or to a whole number of any size for an integer type.
  Number round(Number x, Rounding rounding = Rounding::nearest) const;
  Number wrap(Wide x) const;
  Number saturate(Number x) const;

  /// Limits, zeros, ties, subnormals and the like.
  Numbers edges() const;
  /// Of every magnitude, with more of those near 1.
  Numbers random(Rng& rng, int count) const;

  AnyTensor tensor_of(const Numbers& values) const;
  Numbers read(const void* data, int count) const;
};

const std::vector<Type>& all_types();
const Type& type_named(const std::string& name);

}  // namespace kc::builtins
