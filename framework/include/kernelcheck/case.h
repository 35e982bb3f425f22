#pragma once

#include <kernelcheck/call.h>

#include <cstdint>
#include <string>

namespace kc {

/// Reads a case file, as docs/case-files.md describes it. Random fills depend on `seed` and on the
/// argument's name alone. Throws `Error`, naming the file, the place in it and the remedy.
Call read_case(const std::string& path, std::uint64_t seed = 0);

/// Writes `call` so that `read_case` gives it back, with its data in .npy files beside `path`.
/// Makes the folder. Sources that are files are named, not copied.
void write_case(const std::string& path, const Call& call);

}  // namespace kc
