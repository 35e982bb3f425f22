#pragma once

#include <kernelcheck/kernelcheck.h>

#include <functional>
#include <optional>
#include <span>

#include "selftests/builtins/numbers.h"

namespace kc::builtins {

/// Two full sub-groups and a partial one.
inline constexpr int kGroupSize = 80;
inline constexpr int kInputCount = 48 * kGroupSize;

struct Inputs {
  Numbers x, y, z;
  Numbers k;  ///< Of type int.
};

/// Every pair of edge values, then random ones.
Inputs edge_and_random_inputs(const Type& type, Rng& rng);

/// One component of the arguments.
struct Arguments {
  Number x, y, z;
  int k;
  const Inputs* all;
  int index;  ///< In `all`.
  int width;

  /// The whole vector that this component of `values` is in.
  std::span<const Number> vector_of(const Numbers& values) const {
    return std::span(values).subspan(index - index % width, width);
  }
};

/// Unset where the specification allows any result.
using Expected = std::optional<Number>;

/// An OpenCL C expression and its value. `x`, `y`, `z` and the unset `t` have the type `T`, and `k`
/// and the unset `e` are ints; all are vectors of the width that `#` stands for. `S` is T's scalar.
struct Row {
  std::string expression;
  std::function<Expected(const Arguments&)> reference;
  Number ulps = 0;     ///< With 0, the reference is rounded to nearest and must be matched.
  std::string result;  ///< Its scalar type, when that is not `S`.
  Number scale = 0;    ///< Smaller results get this one's ULP, and a zero may have either sign.
};
using Rows = std::vector<Row>;

/// Its parameter is the name of a type.
class TableTest : public KernelTest<std::string> {
 protected:
  static const Type& type() { return type_named(param()); }

  /// Whether the device's compiler defines the macro.
  bool defines(const std::string& macro, const CompileOptions& options = {});
  void SetUp() override;

  /// Runs all the rows in one kernel. A width of 1 means scalars.
  void check(const Rows& rows, int width, const Inputs& inputs, const CompileOptions& options = {});
  /// With edge and random inputs, on scalars and, except on opencl, on vectors of three.
  void check(const Rows& rows, const CompileOptions& options = {});
};

}  // namespace kc::builtins

/// A row's reference, as an expression of `x`, `y`, `z`, `k` and the `Arguments` `a`.
#define IS(...)                                              \
  [=](const Arguments& a) -> Expected {                      \
    [[maybe_unused]] const Number x = a.x, y = a.y, z = a.z; \
    [[maybe_unused]] const int k = a.k;                      \
    return __VA_ARGS__;                                      \
  }
/// The same, for a result that is specified only under a condition.
#define WHERE(condition, ...) IS((condition) ? Expected(__VA_ARGS__) : std::nullopt)
