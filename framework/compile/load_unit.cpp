#include "framework/compile/load_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "framework/compile/builtins.h"
#include "framework/compile/cache.h"
#include "framework/compile/embedded_kernels.h"
#include "framework/compile/entry_points.h"
#include "framework/compile/files.h"
#include "framework/compile/front_ends.h"
#include "framework/compile/preprocessor.h"
#include "framework/compile/ptx_module.h"
#include "framework/compile/source_text.h"
#include "framework/compile/stored_unit.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"
#include "framework/core/languages.h"
#include "framework/ptx/parser.h"

namespace kc {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxAttempts = 3;

// With `paths` false, this is the same wherever the program's folders are.
std::string spelled_out(const Program& program, bool paths) {
  const CompileOptions& options = program.options;
  std::string key =
      fmt::format("{} {} {} {}", static_cast<int>(program.language),
                  options.optimization.value_or(-1), options.fast_math, options.debug_info);
  const auto add = [&](char kind, std::string_view value) {
    fmt::format_to(std::back_inserter(key), " {}{}:{}", kind, value.size(), value);
  };
  add('a', options.architecture);
  if (names_instance(program) || program.language == Language::hlsl) add('e', program.entry);
  for (const SourceFile& file : program.files) {
    add('f', paths ? file.path : fs::path(file.path).filename().string());
    if (file.text) add('t', digest(*file.text));
  }
  for (const auto& [name, value] : options.defines) {
    add('d', name);
    add('v', value);
  }
  const Flags flags(options);
  for (const std::string& macro : flags.macros) add('m', macro);
  for (const std::string& other : flags.others) add('o', other);
  for (const auto& [flag, path] : flags.paths) {
    add('p', flag);
    if (paths || flag == "-include") add('q', paths ? path : fs::path(path).filename().string());
  }
  return key;
}

// Names the cache's folder for this program, on any machine. The files in it are for particular
// paths, compilers and environments.
std::string portable_key(const Program& program) {
  std::string key = spelled_out(program, false).append(front_end_version());
  for (const SourceFile& file : program.files) key += digest(text_of(file));
  return digest(key);
}

// The names in `#include` and `__has_include`, whether or not their branch is taken.
std::vector<std::string_view> included_names(std::string_view source) {
  std::vector<std::string_view> names;
  for (const std::string_view line : text::split(source, '\n')) {
    if (!text::trim(line).starts_with('#')) continue;
    const std::string_view rest = text::between(line, "include", "\n");
    for (const auto name : {text::between(rest, "\"", "\""), text::between(rest, "<", ">")}) {
      if (!name.empty()) names.push_back(name);
    }
  }
  return names;
}

// The user's files that were read, and each place where one of their includes is looked for.
std::set<std::string> paths_to_watch(const Program& program, const std::set<std::string>& read) {
  std::vector<std::string> folders = environment_include_paths();
  std::ranges::copy(search_folders(program), std::back_inserter(folders));
  std::set<std::string> paths = read;
  const auto add_includes = [&](const fs::path& file, const std::string& source) {
    for (const std::string_view name : included_names(source)) {
      paths.insert(file.parent_path() / name);
      for (const std::string& folder : folders) paths.insert(fs::path(folder) / name);
    }
  };
  for (const std::string& path : read) add_includes(path, read_file(path).value_or(""));
  for (const SourceFile& file : program.files) {
    if (file.text) add_includes(file.path, *file.text);
  }
  return paths;
}

std::set<std::string> own_files(const Program& program) {
  std::set<std::string> paths;
  for (const SourceFile& file : program.files) {
    if (!file.text) paths.insert(file.path);
  }
  return paths;
}

std::optional<LoadedUnit> if_user_files_match(StoredUnit stored) {
  LoadedUnit loaded{.unit = std::move(stored.unit)};
  for (const auto& [path, contents] : stored.user_files) {
    if (loaded.user_files.emplace_back(path).contents() != contents) return std::nullopt;
  }
  return loaded;
}

std::optional<LoadedUnit> if_usable_here(StoredUnit stored, const Program& program) {
  relocate(stored, search_folders(program));
  return if_user_files_match(std::move(stored));
}

std::optional<LoadedUnit> find_embedded(const Program& program, const std::string& key) {
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    if (kernel.key != key) continue;
    if (auto loaded = if_usable_here(kernel.stored, program)) return loaded;
  }
  return std::nullopt;
}

std::optional<LoadedUnit> find_precompiled(const Program& program, const std::string& key) {
  const fs::path folder = environment_variable("KC_PRECOMPILED");
  if (folder.empty()) return std::nullopt;
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) {
    fail("KC_PRECOMPILED={} is not a folder; name one that was filled as KC_CACHE",
         folder.string());
  }
  for (const fs::directory_entry& file : fs::directory_iterator(folder / key, ignored)) {
    const std::optional<std::string> bytes = read_cache_file(file);
    if (!bytes) continue;
    if (auto loaded = if_usable_here(deserialize(*bytes), program)) return loaded;
  }
  return std::nullopt;
}

std::optional<LoadedUnit> find_cached(const CacheSlot& slot) {
  const std::optional<std::string> bytes = slot.read();
  if (!bytes) return std::nullopt;
  StoredUnit stored = deserialize(*bytes);
  for (const auto& [path, version] : stored.system_files) {
    if (installed_version(path) != version) return std::nullopt;
  }
  return if_user_files_match(std::move(stored));
}

// Which headers a compiler reads is known only afterwards. What is in them then is what it read
// if they are older than its start, or are as they were after the attempt before.
LoadedUnit compile_into(const CacheSlot& slot, const Program& program, const Toolchain& toolchain) {
  const auto compile = program.language == Language::cuda ? compile_cuda
                       : is_shader(program.language)      ? compile_shader
                                                          : compile_opencl;
  LoadedUnit loaded{.is_settled = false};
  for (int attempt = 0; attempt < kMaxAttempts && !loaded.is_settled; ++attempt) {
    const WallTime start = mark_time();
    const auto [unit, inputs] = compile(program, toolchain);
    StoredUnit stored{.unit = unit, .folders = search_folders(program)};
    std::set<std::string> read = own_files(program);
    for (const std::string& input : inputs) {
      const std::string path = tidy_path(input);
      const auto holds = [&](const std::string& folder) { return path.starts_with(folder + '/'); };
      if (std::ranges::any_of(unit.system_folders, holds)) {
        stored.system_files[input] = installed_version(input);
      } else {
        read.insert(input);
      }
    }
    const std::vector<WatchedFile> earlier = std::move(loaded.user_files);
    loaded = {.unit = unit};
    for (const std::string& path : paths_to_watch(program, read)) {
      const WatchedFile& file = loaded.user_files.emplace_back(path);
      stored.user_files[path] = file.contents();
      const auto is_same = [&](const WatchedFile& other) { return file.is_same_as(other); };
      const bool has_vanished = file.contents().empty() && read.contains(path);
      if (has_vanished || !file.predates(start))
        loaded.is_settled &= std::ranges::any_of(earlier, is_same);
    }
    if (loaded.is_settled) slot.write(serialize(std::move(stored)));
  }
  return loaded;
}

LoadedUnit load_ptx(const Program& program) {
  if (program.files.size() > 1) {
    fail("{}: PTX files cannot be joined; give one that holds the whole module", program.name());
  }
  const SourceFile& file = program.files[0];
  LoadedUnit loaded;
  if (!file.text) loaded.user_files.emplace_back(file.path);
  loaded.unit.ptx = text_of(file);
  const ptx::Module module = ptx::parse(loaded.unit.ptx, file.path);
  loaded.unit.kernels = kernels_of(module);
  // Triton inlines `tl.sum` and its kin from its own library.
  for (const auto& [number, path] : module.files) {
    const std::string folder = fs::path(path).parent_path();
    if (folder.ends_with("triton/language")) loaded.unit.system_folders.push_back(folder);
  }
  return loaded;
}

LoadedUnit load_spirv(const Program& program) {
  if (program.files.size() > 1) {
    fail("{}: SPIR-V files cannot be joined; link them with spirv-link", program.name());
  }
  const SourceFile& file = program.files[0];
  LoadedUnit loaded;
  if (!file.text) loaded.user_files.emplace_back(file.path);
  loaded.unit.spirv = text_of(file);
  return loaded;
}

}  // namespace

bool LoadedUnit::is_current() {
  if (!is_settled || !std::ranges::all_of(user_files, &WatchedFile::is_unchanged)) return false;
  // Looking at it is a tenth of a small launch, and no test waits for a package manager.
  constexpr std::chrono::milliseconds kLookEvery{10};
  const auto now = std::chrono::steady_clock::now();
  if (has_old_toolchain && now < toolchain_seen + kLookEvery) return true;
  if (toolchain.version() != toolchain_version) return false;
  toolchain_seen = now;
  return true;
}

std::string unit_identity(const Program& program) {
  return spelled_out(program, true) + compiler_environment();
}

LoadedUnit load_unit(const Program& program) {
  if (program.files.empty()) fail("{} has no source file", program.entry);
  check_options(program.options);
  // Refuses a missing or oversized file before anything else reads it.
  const std::string key = portable_key(program);
  if (program.language == Language::ptx) return load_ptx(program);
  if (program.language == Language::spirv) return load_spirv(program);
  if (auto precompiled = find_precompiled(program, key)) return *std::move(precompiled);
  if (is_unpacked(program)) {
    if (auto embedded = find_embedded(program, key)) return *std::move(embedded);
  }

  // Where it can be compiled it is, since the compiler or its environment may have changed.
  Toolchain toolchain;
  try {
    toolchain = find_toolchain(program.language);
  } catch (const Unavailable& missing) {
    if (auto embedded = find_embedded(program, key)) return *std::move(embedded);
    if (embedded_kernels().empty() || program.files.back().text) throw;
    throw Unavailable(fmt::format("{}. Otherwise, {}", how_to_embed(program), missing.what()));
  }
  const std::string version = toolchain.version();
  const CacheSlot slot(fs::path(key) / digest(unit_identity(program) + version));
  std::optional<LoadedUnit> loaded = find_cached(slot);
  if (!loaded) loaded = compile_into(slot, program, toolchain);
  loaded->toolchain = toolchain;
  loaded->toolchain_version = version;
  loaded->has_old_toolchain = toolchain.is_old();
  return *std::move(loaded);
}

EmbeddedKernel compile_for_embedding(const Program& program) {
  LoadedUnit loaded = load_unit(program);
  EmbeddedKernel kernel{portable_key(program), {std::move(loaded.unit), search_folders(program)}};
  kernel.folder = fs::current_path();
  kernel.item = kernels_item(program, kernel.folder);
  for (const WatchedFile& file : loaded.user_files) {
    kernel.stored.user_files[file.path()] = file.contents();
    if (auto contents = read_file(file.path()))
      kernel.files[fs::path(file.path()).lexically_normal()] = *std::move(contents);
  }
  if (!loaded.is_current()) fail("{} changed while it was compiled; build again", program.name());
  return kernel;
}

}  // namespace kc
