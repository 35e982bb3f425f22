#pragma once

#include <kernelcheck/backend.h>

#include <span>
#include <string_view>

namespace kc {

/// The built-in backends, whether or not this machine has their devices.
std::span<const Backend> backends();

/// The backend's devices, opened on first use and kept. Throws `Unavailable` when it has none,
/// and `Error` when there is no backend of that name.
std::span<const std::unique_ptr<Device>> devices_of(std::string_view backend);

/// Throws `Unavailable` when there is no such device.
Device& find_device(const DeviceChoice& choice);

/// Compiles and checks the call, then runs it. The call's tensors are left alone: see
/// `write_back`. Throws `Unavailable` when the device can run none of the call's sources, and
/// `Error`, before anything launches, on a mistake in the call.
Result execute(Device& device, const Call& call, const RunOptions& options = {});

}  // namespace kc
