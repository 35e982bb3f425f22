// Preloaded by ci/test-simd, to keep Highway from the targets above the one that KC_SIMD_LIMIT
// names.

#include <hwy/targets.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

[[gnu::constructor]] void limit_targets() {
  const char* const value = std::getenv("KC_SIMD_LIMIT");
  const std::string_view limit = value == nullptr ? "" : value;
  if (limit != "avx2" && limit != "portable") {
    std::fputs("KC_SIMD_LIMIT must be avx2 or portable\n", stderr);
    std::abort();
  }
  // Better targets have lower bits.
  hwy::DisableTargets((limit == "avx2" ? HWY_AVX2 : HWY_EMU128) - 1);
}

}  // namespace
