#include <fmt/format.h>

#include <filesystem>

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

void save_text(const std::string& path, const std::string& text) {
  replace_file(path, [&](const std::filesystem::path& draft) { write_file(draft, text); });
}

}  // namespace

Report embed(const EmbedRequest& request) {
  EmbeddedKernel kernel = compile_for_embedding(request.source.program());
  std::vector<std::string> files;
  std::string rule = escaped_for_make(request.output) + ':';
  for (const auto& [path, contents] : kernel.files) {
    files.push_back(path);
    rule += ' ' + escaped_for_make(path);
  }
  if (request.depfile) save_text(*request.depfile, rule + '\n');
  save_text(request.output, embedding_source(std::move(kernel)));
  return {.json = {{"file", request.output}, {"embedded", files}}};
}

}  // namespace kc::cli
