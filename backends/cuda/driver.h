#pragma once

#include <kernelcheck/error.h>

#include <string>

#include "backends/cuda/api.h"

namespace kc::cuda {

class DriverError : public Error {
 public:
  DriverError(Status code, const std::string& message) : Error(message), status(code) {}
  Status status;
};

/// The driver's library, which stays loaded for the life of the process.
class Driver {
 public:
  template <class Signature>
  struct Function {
    const char* name;
    Signature* unchecked = nullptr;
  };

  /// Throws `Unavailable` when the library is absent or lacks an entry point.
  explicit Driver(const std::string& path);

  /// Throws `DriverError` unless the call succeeds.
  template <class Signature, class... Args>
  void call(Function<Signature> Driver::* function, Args... args) const {
    check((this->*function).unchecked(args...), (this->*function).name);
  }
  void check(Status status, const char* function) const;

  /// Such as "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
  std::string describe(Status status) const;

#define KC_DECLARE(ours, theirs, suffix, ...) Function<Status(__VA_ARGS__)> ours{#theirs};
  KC_CUDA_FUNCTIONS(KC_DECLARE)  // NOLINT(bugprone-macro-parentheses)
#undef KC_DECLARE
};

}  // namespace kc::cuda
