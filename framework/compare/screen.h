#pragma once

#include <kernelcheck/dtype.h>

#include <cstdint>

namespace kc {

/// A test that is cheaper than measuring, and that passes only what measuring would.
struct Screen {
  double atol = 0;
  double rtol = 0;
  /// Finite numbers also pass if, as doubles, they are within this many of the steps of that type.
  std::int64_t steps = 0;
};

/// How many of the first `count` elements surely pass. It may stop short of a doubtful one.
using ScreenLoop = std::int64_t (*)(const Screen& screen, const std::byte* actual,
                                    const std::byte* expected, std::int64_t count);

/// Null for types that have none.
ScreenLoop screen_loop(DType actual, DType expected);

}  // namespace kc
