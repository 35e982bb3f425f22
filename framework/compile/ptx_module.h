#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/unit.h"
#include "framework/ptx/syntax.h"

/// What the front ends read from PTX, and the edits that they make to it.
namespace kc {

/// Each entry point with as much of its signature as PTX gives: sizes, but no names or types.
std::vector<UnitKernel> kernels_of(const ptx::Module& module);

/// The 64-bit numbers that the variable `name` starts with. Those past the end are 0.
std::vector<std::uint64_t> initial_numbers(const ptx::Module& module, std::string_view name,
                                           std::size_t count);

/// Resolves the `..` in a path as the system would, and leaves other links as they are.
std::string tidy_path(const std::string& path);

/// With each `.file` rewritten from `files`, in the only spelling that ptxas takes for any path.
std::string with_file_paths(std::string_view ptx, const std::map<int, std::string>& files);

}  // namespace kc
