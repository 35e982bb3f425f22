#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "cli/commands.h"
#include "framework/compile/embedded_kernels.h"
#include "framework/compile/files.h"
#include "framework/compile/load_unit.h"

namespace kc::cli {
namespace {

std::string escaped_for_make(std::string_view path) {
  std::string word;
  for (const char c : path) {
    if (c == ' ' || c == '#') word += '\\';
    if (c == '$') word += '$';
    word += c;
  }
  return word;
}

/// Where a header was looked for and is not, that is the folder which would change if it appeared.
std::set<std::string> dependencies_of(const EmbeddedKernel& kernel) {
  std::set<std::string> paths;
  for (const auto& [watched, contents] : kernel.stored.user_files) {
    std::filesystem::path path = watched;
    for (std::error_code ignored; !exists(path, ignored) && path.has_relative_path();)
      path = path.parent_path();
    // Build tools drop a `..` with the name before it, which is wrong after a symbolic link.
    paths.insert(canonical(path));
  }
  return paths;
}

void save_text(const std::string& path, const std::string& text) {
  replace_file(path, [&](const std::filesystem::path& draft) { write_file(draft, text); });
}

}  // namespace

Report embed(const EmbedRequest& request) {
  EmbeddedKernel kernel = compile_for_embedding(request.source.program());
  std::vector<std::string> files;
  files.reserve(kernel.files.size());
  for (const auto& [path, contents] : kernel.files) files.push_back(path);
  std::string rule = escaped_for_make(request.output) + ':';
  for (const std::string& path : dependencies_of(kernel)) rule += ' ' + escaped_for_make(path);
  if (request.depfile) save_text(*request.depfile, rule + '\n');
  save_text(request.output, embedding_source(std::move(kernel)));
  return {.json = {{"file", request.output}, {"embedded", files}}};
}

}  // namespace kc::cli
