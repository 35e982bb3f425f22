#pragma once

#include <kernelcheck/options.h>

#include <cstdint>
#include <optional>
#include <string_view>

/// Values that a variable and a command-line option spell alike. Each is unset for other text.
namespace kc {

/// In decimal, or in hexadecimal after "0x".
std::optional<std::uint64_t> parse_whole_number(std::string_view text);

/// Such as "cpu" or "opencl:1".
std::optional<DeviceChoice> parse_device_choice(std::string_view text);

}  // namespace kc
