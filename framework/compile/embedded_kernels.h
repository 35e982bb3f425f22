#pragma once

#include <kernelcheck/program.h>

#include <string>
#include <vector>

#include "framework/compile/stored_unit.h"

// The kernels that `kernelcheck_add_test` compiled into this executable.

namespace kc {

const std::vector<EmbeddedKernel>& embedded_kernels();

/// A C++ file that adds `kernel` to those of the executable that it is linked into.
std::string embedding_source(EmbeddedKernel kernel);

/// Where this machine lacks the program's sources and the executable has them, points the program
/// at a temporary copy. Sources that are present always win, so that an edit is never missed.
void use_embedded_files(Program& program);

/// Where a file of that copy was when it was embedded. Any other path stays as it is.
std::string original_path(const std::string& path);

/// Whether the program has been pointed at that copy.
bool is_unpacked(const Program& program);

/// The item of `KERNELS` that embeds this program, in a CMakeLists.txt in `folder`.
std::string kernels_item(const Program& program, const std::string& folder);

/// Advice for a program that is not among the embedded kernels, of which there are some.
std::string how_to_embed(const Program& program);

}  // namespace kc
