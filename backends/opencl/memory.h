#pragma once

#include <kernelcheck/backend.h>

#include "backends/opencl/api.h"

namespace kc::opencl {

/// One launch's buffers on the device, holding their starting contents.
class Memory {
 public:
  virtual ~Memory() = default;
  /// Sets argument `index`, which is a pointer or a value.
  virtual void bind(cl::Kernel& kernel, cl_uint index) const = 0;
  virtual void download(std::span<const std::shared_ptr<Storage>> outputs) const = 0;
};

// The arguments of these two must outlive the result.

/// Buffer objects, which every device has. For what they cannot do, see `why_windows_fail`.
std::unique_ptr<Memory> window_memory(const cl::Context& context, const cl::CommandQueue& queue,
                                      const Call& call, const Invocation& invocation);

/// Shared virtual memory, in which any address can be passed or stored.
std::unique_ptr<Memory> svm_memory(const cl::Context& context, const cl::CommandQueue& queue,
                                   const cl::Kernel& kernel, const Call& call,
                                   const Invocation& invocation);

}  // namespace kc::opencl
