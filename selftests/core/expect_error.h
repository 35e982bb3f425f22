#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/error.h>

/// Expects the expression to throw a `kc::Error` whose message contains `text`.
#define EXPECT_ERROR(text, ...) \
  EXPECT_THAT(kc::error_from([&] { static_cast<void>(__VA_ARGS__); }), testing::HasSubstr(text))

namespace kc {

template <class Action>
std::string error_from(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace kc
