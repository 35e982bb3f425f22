#pragma once

#include <kernelcheck/arguments.h>

#include "framework/case/node.h"

namespace kc::cases {

/// `settings` is the value of an argument's key `image`.
Value read_image(const Node& settings, Pointer pixels);

/// `settings` is the value of an argument's key `sampler`.
Value read_sampler(const Node& settings, std::string name);

}  // namespace kc::cases
