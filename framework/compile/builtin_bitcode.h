#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "framework/compile/builtins.h"
#include "framework/compile/toolchain.h"

namespace kc {

/// The library with that `builtins_key`, if it was compiled when kernelcheck was built; else empty.
std::string_view embedded_builtins(std::string_view key);

/// Leaves the library's bitcode in `folder`, and returns its name. For another Clang than that of
/// the build, it is compiled and cached.
std::string provide_builtins(BuiltinLibrary library, const Toolchain& toolchain,
                             const std::filesystem::path& folder);

}  // namespace kc
