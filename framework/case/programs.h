#pragma once

#include <kernelcheck/program.h>

#include <filesystem>
#include <string>
#include <vector>

#include "framework/case/context.h"

namespace kc::cases {

/// The value of the key `language`.
std::string_view language_key(Language language);

/// Adds compiler arguments, such as "-DTILE=16" or "-O0", to the fields that stand for them, and
/// the others to `flags`. Relative paths start at `folder`.
void add_compiler_arguments(CompileOptions& options, std::vector<std::string> arguments,
                            const std::filesystem::path& folder);

/// Adds the key `options` of `holder`, if it has one.
void add_options(CompileOptions& options, const Node& holder, const Context& context);

/// The files and language, from a path or from the keys `source`, `files` and `language`.
Program read_source(const Node& node, const Context& context);

}  // namespace kc::cases
