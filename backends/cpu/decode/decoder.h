#pragma once

#include <string>

#include "backends/cpu/instructions/table.h"
#include "backends/cpu/machine/code.h"
#include "framework/compile/ptx_kernel.h"
#include "framework/ptx/syntax.h"

namespace kc::cpu {

/// Parses PTX for `decode`. `path` stands for the PTX in messages.
ptx::Module prepare_module(std::string_view ptx, const std::string& path);

/// Decodes one kernel of a prepared module, and all that it calls. Throws
/// `Unsupported`, with the name and line, on what the machine lacks, and `Error` on bad PTX.
Code decode(const ptx::Module& module, const PtxKernel& kernel, const std::string& path,
            const Table& table);

inline Code decode(const PtxKernel& kernel, const std::string& path, const Table& table) {
  return decode(prepare_module(kernel.ptx, path), kernel, path, table);
}

}  // namespace kc::cpu
