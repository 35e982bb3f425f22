#pragma once

#include <stdexcept>

namespace kc {

/// A mistake in a test or in a kernel's source. The message names the cause and the remedy.
/// A bug that shows while a kernel runs is a `Finding` instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The kernel is valid, but uses something that kernelcheck does not implement.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// This machine lacks a driver, device or compiler. Another backend may still run the kernel.
class Unavailable : public Error {
 public:
  using Error::Error;
};

}  // namespace kc
