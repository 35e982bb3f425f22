#pragma once

#include <string_view>

namespace kc {

/// The OpenCL C in builtins/, in the order of linking. Each may call later ones, and libclc.
enum class BuiltinLibrary {
  extras,     ///< What libclc lacks, and what rounds or saturates. Most kernels need none of it.
  core,       ///< Replaces what libclc gets wrong for PTX.
  originals,  ///< Lets `core` call what it replaces.
};

std::string_view builtins_source(BuiltinLibrary library);

/// Changes with the front ends' code, and so with the format and meaning of a cache entry.
std::string_view front_end_version();

}  // namespace kc
