#pragma once

#include <kernelcheck/backend.h>

namespace kc {

/// In threads, along each axis.
Dim3 global_size(const Launch& launch);

/// Chooses the block of an `any_block` launch. Then throws `Error`, naming the cause and the
/// remedy, unless the launch and its buffers fit both the kernel and the device.
void fit_launch(const Call& call, Invocation& invocation, const Signature& signature,
                const DeviceInfo& device);

}  // namespace kc
