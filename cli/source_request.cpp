#include <filesystem>

#include "cli/commands.h"
#include "framework/case/programs.h"

namespace kc::cli {

Program SourceRequest::program() const {
  Program program{.language = language_of(files.back()), .entry = entry};
  for (const std::string& file : files) program.files.push_back({std::filesystem::absolute(file)});
  std::vector<std::string> arguments;
  arguments.reserve(defines.size());
  for (const std::string& define : defines) arguments.push_back("-D" + define);
  for (const std::string& folder : include_paths) arguments.push_back("-I" + folder);
  std::ranges::copy(compiler_arguments, std::back_inserter(arguments));
  cases::add_compiler_arguments(program.options, std::move(arguments), {});
  std::ranges::copy(flags, std::back_inserter(program.options.flags));
  return program;
}

}  // namespace kc::cli
