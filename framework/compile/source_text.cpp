#include "framework/compile/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "framework/compile/files.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

void check_size(const SourceFile& file, std::size_t size) {
  if (size > kMaxSourceBytes) {
    fail("{}: a source may have at most {} MiB; pass large data as an argument", file.path,
         kMaxSourceBytes >> 20);
  }
}

std::string read_source(const SourceFile& file) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(file.path, error);
  if (error) {
    fail("cannot read the kernel source {}: {}; check its path", file.path, error.message());
  }
  check_size(file, size);
  std::optional<std::string> text = read_file(file.path);
  if (!text) {
    fail("cannot read the kernel source {}; check its permissions", file.path);
  }
  return *std::move(text);
}

}  // namespace

std::string text_of(const SourceFile& file) {
  if (file.text) check_size(file, file.text->size());
  std::string text = file.text ? *file.text : read_source(file);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void check_options(const CompileOptions& options) {
  if (options.optimization && (*options.optimization < 0 || *options.optimization > 3)) {
    fail("the optimization level is {}; give 0 to 3", *options.optimization);
  }
  for (const auto& [name, value] : options.defines) {
    // What follows a parenthesis is the parameter list of a macro.
    const std::string_view word = std::string_view(name).substr(0, name.find('('));
    if (word.empty() || word.find_first_of("= \t-") != word.npos ||
        name.find_first_of("\r\n") != name.npos) {
      fail(R"('{}' cannot name a define; give name and value apart, as in {{"TILE", "16"}})", name);
    }
  }
}

std::string architecture_of(const CompileOptions& options) {
  if (options.architecture.empty()) return "sm_80";
  std::string name = text::replace_all(options.architecture, "compute_", "sm_");
  if (!name.starts_with("sm_") || text::words(name).front() != name || text::contains(name, "$")) {
    fail("'{}' is not an architecture of PTX; give one such as sm_80", options.architecture);
  }
  return name;
}

std::string define_lines(const CompileOptions& options) {
  std::string lines;
  for (auto [name, value] : options.defines) {
    std::ranges::replace_if(value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    // The comment keeps a backslash at the end of a value from swallowing the next line.
    lines += fmt::format("#define {} {} /**/\n", name, value);
  }
  return lines;
}

std::string line_directive(std::string_view path) {
  return fmt::format("#line 1 {}\n", string_literal(path));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') literal += '\\';
    literal += c == '\n' ? 'n' : c;
  }
  return literal + '"';
}

}  // namespace kc
