#pragma once

#include <kernelcheck/program.h>

#include <string>
#include <vector>

namespace kc {

/// The absolute paths of what compiles one language. Those that it has no use for are empty.
struct Toolchain {
  std::string compiler;       ///< nvcc, Clang or glslc.
  std::string host_compiler;  ///< nvcc's preprocessor.
  std::string libclc;

  /// Changes when any part is replaced.
  std::string version() const;
  /// Whether no part was written in the last hour.
  bool is_old() const;
};

/// Throws `Unavailable`, saying what to install.
Toolchain find_toolchain(Language language);

/// Empty when it is not set.
std::string environment_variable(const char* name);

/// The values of the variables that change what a compiler makes of a source.
std::string compiler_environment();

/// The values of the variables that choose the compilers and the caches.
std::string lookup_environment();

/// The folders that the environment adds to the search for headers.
std::vector<std::string> environment_include_paths();

}  // namespace kc
