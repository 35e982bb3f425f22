#pragma once

#include <string>

#include "backends/cpu/instructions/table.h"
#include "backends/cpu/machine/code.h"
#include "framework/compile/ptx_kernel.h"

namespace kc::cpu {

/// Decodes the kernel and all that it calls. `path` stands for the PTX in messages. Throws
/// `Unsupported`, with the name and line, on what the machine lacks, and `Error` on bad PTX.
Code decode(const PtxKernel& kernel, const std::string& path, const Table& table);

}  // namespace kc::cpu
