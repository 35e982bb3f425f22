#pragma once

#include <kernelcheck/backend.h>

namespace kc::opencl {

struct OpenOptions {
  /// False treats each device as one without shared virtual memory.
  bool use_svm = true;
};

/// Every device behind the ICD loader that has a compiler, GPUs first.
std::vector<std::unique_ptr<Device>> open_devices(const OpenOptions& options);

}  // namespace kc::opencl
