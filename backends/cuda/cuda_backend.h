#pragma once

#include <kernelcheck/backend.h>

namespace kc::cuda {

/// The cards of the driver at KC_CUDA_DRIVER, or else of libcuda.so.1, in the driver's order.
std::vector<std::unique_ptr<Device>> open_devices();

}  // namespace kc::cuda
