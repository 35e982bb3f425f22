#include <kernelcheck/source.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <optional>

#include "framework/compile/embedded_kernels.h"
#include "framework/compile/files.h"
#include "framework/core/fail.h"
#include "framework/core/source_paths.h"

namespace kc {
namespace {

void add_options(CompileOptions& options, const CompileOptions& more) {
  for (const auto& [name, value] : more.defines) options.defines[name] = value;
  for (const auto& [name, value] : more.specializations) options.specializations[name] = value;
  // The compiler takes the first folder that has a header, but the last of two flags.
  options.include_paths.insert(options.include_paths.begin(), more.include_paths.begin(),
                               more.include_paths.end());
  options.flags.insert(options.flags.end(), more.flags.begin(), more.flags.end());
  if (more.optimization) options.optimization = more.optimization;
  if (!more.architecture.empty()) options.architecture = more.architecture;
  options.fast_math |= more.fast_math;
  options.debug_info |= more.debug_info;
}

std::string absolute(const std::string& path) {
  return path.starts_with('/') ? path : (std::filesystem::current_path() / path).string();
}

/// The line on which `code` starts in `file`; of several, the last that is not after `used_at`.
std::optional<std::int64_t> line_of(std::string_view code, std::string file, std::int64_t used_at) {
  std::erase(file, '\r');
  std::optional<std::int64_t> found;
  std::int64_t line = 1;
  std::string_view rest = file;
  for (std::size_t at = rest.find(code); at != rest.npos; at = rest.find(code, 1)) {
    line += std::ranges::count(rest.substr(0, at), '\n');
    if (found && line > used_at) break;
    found = line;
    rest.remove_prefix(at);
  }
  return found;
}

}  // namespace

/// A `source_location` gives the line of the call, which need not be that of the string. So the
/// string is looked up in the file, once, when the kernel is first called.
class Source::Text {
 public:
  Text(Language language, std::string code, std::source_location where)
      : language_(language), code_(std::move(code)), where_(where) {}

  Language language() const { return language_; }

  const SourceFile& file() {
    std::call_once(located_, [&] { file_ = locate(); });
    return file_;
  }

 private:
  SourceFile locate() const {
    std::filesystem::path path = absolute(where_.file_name());
    if (language_ == Language::spirv) return {path.replace_extension("spv"), code_};
    if (const auto line = line_of(code_, read_file(path).value_or(""), where_.line())) {
      // Blank lines, since PTX has no #line.
      return {path, std::string(*line - 1, '\n') + code_};
    }
    path.replace_filename(
        fmt::format("text from {} line {}", path.filename().string(), where_.line()));
    return {path, code_};
  }

  Language language_;
  std::string code_;
  std::source_location where_;
  std::once_flag located_;
  SourceFile file_;
};

Source::Source() = default;
KC_DEFINE_COPIES(Source);

Source Source::file(std::string path) { return files({std::move(path)}); }

Source Source::files(std::vector<std::string> paths) {
  Source source;
  source.paths_ = std::move(paths);
  return source;
}

Source Source::text(Language language, std::string code, std::source_location where) {
  Source source;
  source.text_ = std::make_shared<Text>(language, std::move(code), where);
  return source;
}

Source Source::with_entry(std::string entry) const {
  Source source = *this;
  source.entry_ = std::move(entry);
  return source;
}

Source Source::with_options(const CompileOptions& options) const {
  Source source = *this;
  add_options(source.options_, options);
  return source;
}

Source Source::placed(const std::string& entry, const CompileOptions& kernel_options,
                      const std::source_location& where) const {
  Source source = *this;
  if (entry_.empty()) source.entry_ = entry;
  source.options_ = kernel_options;
  add_options(source.options_, options_);
  anchor(source.paths_, where);
  anchor(source.options_.include_paths, where);
  return source;
}

Program Source::program() const {
  Program program{.entry = entry_, .options = options_};
  for (std::string& folder : program.options.include_paths) folder = absolute(folder);
  if (text_) {
    program.language = text_->language();
    program.files = {text_->file()};
    return program;
  }
  if (paths_.empty()) fail("Source::files was given no file");
  program.language = language_of(paths_.back());
  for (const std::string& path : paths_) program.files.push_back({.path = absolute(path)});
  use_embedded_files(program);
  return program;
}

}  // namespace kc
