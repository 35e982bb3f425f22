#pragma once

#include <kernelcheck/call.h>

#include <optional>
#include <string>
#include <vector>

namespace kc::opencl {

/// The part of a buffer that becomes one `cl_mem`. A kernel can point only at the start of such an
/// object, and sub-buffers must be aligned, so each distinct pointer gets an object of its own.
struct Window {
  std::size_t buffer = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// One for each distinct pointer argument. Those into a buffer that is written do not overlap.
std::vector<Window> windows_of(const Call& call, const Invocation& invocation);

/// Whether every pointer is an argument that points at the start of its buffer.
bool has_only_plain_pointers(const Invocation& invocation);

/// What the invocation does that windows cannot stand for, naming the argument.
std::optional<std::string> why_windows_fail(const Invocation& invocation);

}  // namespace kc::opencl
