#pragma once

#include <kernelcheck/backend.h>

#include "backends/cpu/machine/code.h"

namespace kc::cpu {

/// Runs `code` on the virtual GPU, with every check.
Execution run_checked(const Code& code, const Call& call, const Invocation& invocation,
                      const RunOptions& options);

}  // namespace kc::cpu
