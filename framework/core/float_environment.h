#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <fpu_control.h>
#include <xmmintrin.h>
#endif

namespace kc {

/// A test built with -ffast-math runs with subnormals flushed, and kernels and verdicts must not.
/// Threads that start meanwhile inherit it.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    if (was_default_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() {
    if (!was_default_ || !is_surely_default()) std::fesetenv(was_default_ ? FE_DFL_ENV : &saved_);
  }

 private:
  // Saving and setting the x87's state takes as long as comparing a thousand numbers.
  static bool is_surely_default() {
#ifdef __x86_64__
    fpu_control_t x87 = 0;
    _FPU_GETCW(x87);
    return x87 == _FPU_DEFAULT && (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
#else
    return false;
#endif
  }

  const bool was_default_ = is_surely_default();
  std::fenv_t saved_{};
};

}  // namespace kc
