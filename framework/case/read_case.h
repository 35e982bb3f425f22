#pragma once

#include <kernelcheck/call.h>

#include <string_view>

#include "framework/case/context.h"

namespace kc::cases {

/// `read_case`, from the file's text. Reads .npy files, but no source.
Call parse_case(std::string_view text, const Context& context);

}  // namespace kc::cases
