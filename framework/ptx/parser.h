#pragma once

#include <string_view>

#include "framework/ptx/syntax.h"

namespace kc::ptx {

/// Throws `Error`, as "name:line: cause", on text that is not PTX. Skips debug sections.
Module parse(std::string_view text, std::string_view name);

}  // namespace kc::ptx
