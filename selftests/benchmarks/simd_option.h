#pragma once

#include <hwy/targets.h>

#include "framework/core/fail.h"
#include "selftests/benchmarks/timer.h"

namespace kc::benchmarks {

/// `--simd avx2` keeps Highway from AVX-512. Call this before anything that Highway dispatches.
inline void apply_simd_option(int argc, char** argv) {
  const std::string_view name = option(argc, argv, "--simd", "best");
  if (name == "best") return;
  if (name != "avx2") fail("--simd takes best or avx2, not {}", name);
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) fail("this processor has no AVX2");
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
}

}  // namespace kc::benchmarks
