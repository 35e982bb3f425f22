#include "backends/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

namespace kc::cuda {

Driver::Driver(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Unavailable(
        fmt::format("no NVIDIA driver ({}); install one, or set KC_CUDA_DRIVER to its libcuda.so.1",
                    dlerror()));
  }
  const auto find = [&]<class Signature>(Function<Signature>& function, const char* symbol) {
    function.unchecked = reinterpret_cast<Signature*>(dlsym(library, symbol));
    if (function.unchecked != nullptr) return;
    throw Unavailable(
        fmt::format("{} has no {}; install an NVIDIA driver for CUDA 11 or later", path, symbol));
  };
#define KC_FIND(ours, theirs, suffix, ...) find(ours, #theirs suffix);
  KC_CUDA_FUNCTIONS(KC_FIND)
#undef KC_FIND
}

void Driver::check(Status status, const char* function) const {
  if (status == kSuccess) return;
  throw DriverError(status, fmt::format("{} failed with {}", function, describe(status)));
}

std::string Driver::describe(Status status) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (get_error_name.unchecked(status, &name) != kSuccess ||
      get_error_string.unchecked(status, &text) != kSuccess) {
    return fmt::format("CUDA error {}", status);
  }
  return fmt::format("{} ({})", name, text);
}

}  // namespace kc::cuda
