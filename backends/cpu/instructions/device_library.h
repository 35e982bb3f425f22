#pragma once

#include "backends/cpu/machine/warp.h"

/// The functions that PTX leaves to the driver.
namespace kc::cpu {

/// `vprintf`. The inputs are the generic addresses of the format and of the packed arguments.
const Op* print_formatted(const Op& op, Warp& warp);

/// `__assertfail`. The input is the generic address of the condition's text.
const Op* fail_assertion(const Op& op, Warp& warp);

}  // namespace kc::cpu
