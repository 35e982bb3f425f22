#pragma once

#include <optional>
#include <string>
#include <string_view>

// CTest's resource allocation, which gives each running test a device of its own.

namespace kc {

/// For `ctest --resource-spec-file`: this machine's devices, with each driver backend as a type.
std::string ctest_resource_file();

/// The index of the device of `backend` that CTest gave this process, if it gave one.
std::optional<int> allotted_device(std::string_view backend);

}  // namespace kc
