#pragma once

#include <kernelcheck/backend.h>

namespace kc::cpu {

/// The virtual GPU, which is always there.
std::vector<std::unique_ptr<Device>> open_devices();

/// It gives every launch the full checks, so that those can be timed.
std::unique_ptr<Device> open_without_screen();

}  // namespace kc::cpu
