#include "framework/compile/opencl_source.h"

#include <fmt/format.h>

#include <filesystem>

#include "framework/compile/source_text.h"

namespace kc {
namespace {

// Drivers split their options at spaces, except within double quotes.
std::string quoted_if_spaced(const std::string& word) {
  return word.find(' ') == std::string::npos ? word : fmt::format("\"{}\"", word);
}

}  // namespace

OpenClSource opencl_source(const Program& program) {
  const CompileOptions& options = program.options;
  check_options(options);
  OpenClSource source{.text = define_lines(options), .options = "-cl-kernel-arg-info"};
  for (const SourceFile& file : program.files) {
    source.text += line_directive(file.path) + text_of(file) + "\n\n";
    source.options += " -I " + quoted_if_spaced(std::filesystem::path(file.path).parent_path());
  }
  for (const std::string& folder : options.include_paths) {
    source.options += " -I " + quoted_if_spaced(folder);
  }
  if (options.optimization == 0) source.options += " -cl-opt-disable";
  if (options.fast_math) source.options += " -cl-fast-relaxed-math";
  if (options.debug_info) source.options += " -g";
  for (const std::string& flag : options.flags) source.options += " " + flag;
  return source;
}

}  // namespace kc
