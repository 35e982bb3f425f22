#pragma once

#include <kernelcheck/backend.h>

namespace kc::cpu {

/// The virtual GPU, which is always there.
std::vector<std::unique_ptr<Device>> open_devices();

}  // namespace kc::cpu
