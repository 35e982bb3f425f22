#pragma once

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <utility>

namespace kc {

/// Throws `Error` with a formatted message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace kc
