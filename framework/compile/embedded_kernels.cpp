#include "framework/compile/embedded_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include "framework/compile/entry_points.h"
#include "framework/compile/files.h"
#include "framework/compile/preprocessor.h"
#include "framework/compile/text.h"

// The linker gathers them in a section, since a worker skips static initialisers.
// NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names.
extern "C" [[gnu::weak]] const std::string_view __start_kc_embedded_kernels[];
extern "C" [[gnu::weak]] const std::string_view __stop_kc_embedded_kernels[];
// NOLINTEND(bugprone-reserved-identifier)

namespace kc {
namespace {

namespace fs = std::filesystem;

bool is_only_embedded(const SourceFile& file) {
  if (std::error_code ignored; file.text || fs::exists(file.path, ignored)) return false;
  const std::string path = fs::path(file.path).lexically_normal();
  return std::ranges::any_of(embedded_kernels(),
                             [&](const EmbeddedKernel& each) { return each.files.contains(path); });
}

/// Real files, since a driver's compiler reads headers itself.
class UnpackedFiles {
 public:
  static UnpackedFiles& get() {
    static UnpackedFiles files;
    return files;
  }

  std::string copy_of(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (!folder_) unpack();
    return inside(path);
  }

  std::string original_of(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const bool is_copy = folder_ && path.starts_with(folder_->path().native() + '/');
    return is_copy ? path.substr(folder_->path().native().size()) : path;
  }

 private:
  fs::path inside(const fs::path& path) const {
    return folder_->path() / path.lexically_normal().relative_path();
  }

  void unpack() {
    folder_.emplace();
    for (const EmbeddedKernel& kernel : embedded_kernels()) {
      std::error_code ignored;  // Writing says what is wrong.
      // An #include may pass through a folder that holds nothing.
      for (const std::string& folder : kernel.stored.folders)
        fs::create_directories(inside(folder), ignored);
      for (const auto& [path, contents] : kernel.files) {
        fs::create_directories(inside(path).parent_path(), ignored);
        write_file(inside(path), contents);
      }
    }
  }

  std::mutex mutex_;
  std::optional<ScratchFolder> folder_;
};

std::string as_one_word(const std::string& word) {
  return is_inert_in_shell(word) ? word : "'" + text::replace_all(word, "'", R"('\'')") + "'";
}

}  // namespace

const std::vector<EmbeddedKernel>& embedded_kernels() {
  static const std::vector<EmbeddedKernel> kKernels = [] {
    std::vector<EmbeddedKernel> kernels;
    for (const std::string_view bytes :
         std::span(__start_kc_embedded_kernels, __stop_kc_embedded_kernels))
      kernels.push_back(deserialize_embedded(bytes));
    return kernels;
  }();
  return kKernels;
}

std::string embedding_source(EmbeddedKernel kernel) {
  const std::string bytes = serialize(std::move(kernel));
  return fmt::format(R"(// Made by kernelcheck embed.
#include <string_view>
#pragma GCC diagnostic ignored "-Woverlength-strings"
[[gnu::used, gnu::retain, gnu::section("kc_embedded_kernels")]] alignas(std::string_view)
static constinit std::string_view kernel{{{}, {}}};
)",
                     text::bytes_literal(bytes), bytes.size());
}

void use_embedded_files(Program& program) {
  if (__start_kc_embedded_kernels == nullptr) return;
  if (!std::ranges::all_of(program.files, is_only_embedded)) return;
  UnpackedFiles& files = UnpackedFiles::get();
  for (SourceFile& file : program.files) file.path = files.copy_of(file.path);
  for (std::string& folder : program.options.include_paths) folder = files.copy_of(folder);

  const Flags flags({.flags = program.options.flags});
  std::vector<std::string>& rewritten = program.options.flags = flags.macros;
  rewritten.insert(rewritten.end(), flags.others.begin(), flags.others.end());
  for (const auto& [flag, path] : flags.paths)
    rewritten.insert(rewritten.end(), {flag, path.starts_with('/') ? files.copy_of(path) : path});
}

std::string original_path(const std::string& path) {
  return UnpackedFiles::get().original_of(path);
}

bool is_unpacked(const Program& program) {
  const std::string& path = program.files.back().path;
  return original_path(path) != path;
}

std::string kernels_item(const Program& program, const std::string& folder) {
  const auto from_folder = [&](const std::string& path) {
    return fs::path(original_path(path)).lexically_normal().lexically_proximate(folder).string();
  };
  const CompileOptions& options = program.options;
  std::vector<std::string> words;
  words.reserve(program.files.size());
  for (const SourceFile& file : program.files) words.push_back(from_folder(file.path));
  if (names_instance(program) || program.language == Language::hlsl)
    words.push_back("--entry=" + program.entry);
  for (const auto& [name, value] : options.defines)
    words.push_back(fmt::format("-D{}={}", name, value));
  for (const std::string& path : options.include_paths) words.push_back("-I" + from_folder(path));
  if (options.optimization) words.push_back(fmt::format("--option=-O{}", *options.optimization));
  if (options.fast_math) words.emplace_back("--option=-ffast-math");
  if (options.debug_info) words.emplace_back("--option=-G");
  if (!options.architecture.empty()) words.push_back("--option=-arch=" + options.architecture);
  for (const std::string& flag : options.flags) words.push_back("--flag=" + original_path(flag));
  std::ranges::transform(words, words.begin(), as_one_word);
  return fmt::to_string(fmt::join(words, " "));
}

std::string how_to_embed(const Program& program) {
  const std::string item = kernels_item(program, embedded_kernels().front().folder);
  std::vector<std::string> like_it;
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    if (kernel.item == item)
      return fmt::format("\"{}\" has been edited since it was embedded; build again", item);
    if (text::contains(kernel.item, program.name())) like_it.push_back('"' + kernel.item + '"');
  }
  return fmt::format(
      "add \"{}\" to KERNELS{}", item,
      like_it.empty() ? "" : fmt::format(", which has {}", fmt::join(like_it, ", ")));
}

}  // namespace kc
