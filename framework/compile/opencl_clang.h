#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "framework/compile/builtins.h"
#include "framework/compile/toolchain.h"

namespace kc {

/// How every command that makes PTX, or IR for it, starts.
std::vector<std::string> clang_command(const Toolchain& toolchain, const std::string& architecture);

/// Selects OpenCL C 1.2, and the extensions and optional features that our builtins support.
const std::vector<std::string>& opencl_dialect();

/// Leaves the library's bitcode in `folder`, from the cache if it is there, and returns its name.
std::string provide_builtins(BuiltinLibrary library, const Toolchain& toolchain,
                             const std::filesystem::path& folder);

}  // namespace kc
