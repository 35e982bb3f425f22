#pragma once

#include <string_view>

namespace kc {

/// The OpenCL C in builtins/ makes two libraries, so that most kernels need not load the larger.
enum class BuiltinLibrary {
  core,    ///< Replaces what libclc gets wrong for PTX.
  extras,  ///< Adds what libclc lacks, and the conversions. It calls `core` and libclc.
};

std::string_view builtins_source(BuiltinLibrary library);

/// Changes with the front ends' code, and so with the format and meaning of a cache entry.
std::string_view front_end_version();

}  // namespace kc
