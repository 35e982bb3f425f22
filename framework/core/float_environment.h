#pragma once

#include <cfenv>
#include <optional>

#ifdef __x86_64__
#include <fpu_control.h>
#include <xmmintrin.h>
#endif

namespace kc {

/// A test built with -ffast-math runs with subnormals flushed, and kernels and verdicts must not.
/// The test's exception flags are kept too.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    if (quick_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() {
    if (!quick_) std::fesetenv(&saved_);
#ifdef __x86_64__
    if (quick_ && _mm_getcsr() != *quick_) _mm_setcsr(*quick_);
#endif
  }

 private:
  /// SSE's state, if all is default but the flags. Saving and setting the x87's as well takes as
  /// long as comparing a thousand numbers.
  static std::optional<unsigned> quick_state() {
#ifdef __x86_64__
    fpu_control_t x87 = 0;
    _FPU_GETCW(x87);
    const unsigned sse = _mm_getcsr();
    if (x87 == _FPU_DEFAULT && (sse & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK) return sse;
#endif
    return std::nullopt;
  }

  const std::optional<unsigned> quick_ = quick_state();
  std::fenv_t saved_{};
};

}  // namespace kc
