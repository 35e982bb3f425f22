#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/compile/builtins.h"
#include "framework/compile/toolchain.h"

namespace kc {

/// How every command that makes PTX, or IR for it, starts.
std::vector<std::string> clang_command(const Toolchain& toolchain, const std::string& architecture);

/// Selects OpenCL C 1.2, and the extensions and optional features that our builtins support.
const std::vector<std::string>& opencl_dialect();

/// Changes with everything that the library's bitcode depends on.
std::string builtins_key(BuiltinLibrary library, const Toolchain& toolchain);

struct CompiledBuiltins {
  std::optional<std::string> bitcode;
  std::string log;
};

CompiledBuiltins compile_builtins(BuiltinLibrary library, const Toolchain& toolchain);

}  // namespace kc
