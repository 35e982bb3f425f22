#pragma once

#include <string_view>

namespace kc {

/// The OpenCL C in builtins/, as one text: what libclc lacks or gets wrong for PTX.
std::string_view builtins_source();

/// Changes with the front ends' code, and so with the format and meaning of a cache entry.
std::string_view front_end_version();

}  // namespace kc
