#include "framework/compile/toolchain.h"

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "framework/compile/text.h"
#include "framework/compile/watched_file.h"
#include "framework/core/languages.h"

namespace kc {
namespace {

namespace fs = std::filesystem;

std::string first_present(const std::vector<fs::path>& candidates) {
  for (const fs::path& candidate : candidates) {
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored)) return fs::absolute(candidate);
  }
  return {};
}

std::vector<fs::path> on_path(const std::vector<std::string>& names) {
  const std::string path = environment_variable("PATH");
  std::vector<fs::path> candidates;
  for (const std::string& name : names) {
    for (const fs::path folder : text::split(path, ':')) candidates.push_back(folder / name);
  }
  return candidates;
}

std::string find_part(const char* variable, const std::vector<fs::path>& candidates,
                      std::string_view need, std::string_view package) {
  const std::string chosen = environment_variable(variable);
  std::string found = chosen.empty()                ? first_present(candidates)
                      : text::contains(chosen, "/") ? first_present({chosen})
                                                    : first_present(on_path({chosen}));
  if (!found.empty()) return found;
  const std::string cause =
      chosen.empty() ? "it was not found" : fmt::format("{}={} names no file", variable, chosen);
  throw Unavailable(
      fmt::format("{}, but {}; install {}, or set {} to its path", need, cause, package, variable));
}

Toolchain find_cuda_toolkit() {
  std::vector<fs::path> candidates = on_path({"nvcc"});
  if (const fs::path root = environment_variable("CUDA_PATH"); !root.empty()) {
    candidates.push_back(root / "bin/nvcc");
  }
  candidates.emplace_back("/usr/local/cuda/bin/nvcc");
  // nvcc looks for the rest of the toolkit beside the path that it was started by.
  return {.compiler = fs::canonical(
              find_part("KC_NVCC", candidates, "CUDA C++ needs nvcc", "the CUDA Toolkit")),
          .host_compiler = first_present(on_path({"gcc"}))};
}

Toolchain find_clang() {
  Toolchain toolchain;
  toolchain.compiler =
      find_part("KC_CLANG", on_path({"clang-19", "clang"}),
                "compiling OpenCL C to PTX needs Clang 19", "it (Debian's package clang-19)");
  const fs::path prefix = fs::canonical(toolchain.compiler).parent_path().parent_path();
  std::vector<fs::path> candidates;
  for (const fs::path& folder : {prefix / "share", prefix / "lib", fs::path("/usr/lib"),
                                 fs::path("/usr/lib64"), fs::path("/usr/share")}) {
    candidates.push_back(folder / "clc/nvptx64--nvidiacl.bc");
  }
  toolchain.libclc = find_part("KC_LIBCLC", candidates,
                               "compiling OpenCL C to PTX needs libclc's nvptx64--nvidiacl.bc",
                               "it (Debian's package libclc-19)");
  return toolchain;
}

Toolchain find_glslc() {
  return {.compiler =
              find_part("KC_GLSLC", on_path({"glslc"}), "GLSL and HLSL need shaderc's glslc",
                        "it (Debian's package glslc)")};
}

std::string values_of(std::initializer_list<const char*> names) {
  std::string values;
  for (const char* name : names) values.append(environment_variable(name)).push_back('\0');
  return values;
}

}  // namespace

std::string Toolchain::version() const {
  std::string parts;
  for (const std::string* path : {&compiler, &host_compiler, &libclc}) {
    if (!path->empty()) parts += *path + installed_version(*path);
  }
  return parts;
}

bool Toolchain::is_old() const {
  const auto then = fs::file_time_type::clock::now() - std::chrono::hours(1);
  return std::ranges::all_of(std::array{&compiler, &host_compiler, &libclc}, [&](const auto* path) {
    std::error_code ignored;
    return path->empty() || fs::last_write_time(*path, ignored) < then;
  });
}

Toolchain find_toolchain(Language language) {
  if (is_shader(language)) return find_glslc();
  return language == Language::cuda ? find_cuda_toolkit() : find_clang();
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string compiler_environment() {
  return values_of({"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                    "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"});
}

std::string lookup_environment() {
  return values_of(
      {"KC_NVCC", "KC_CLANG", "KC_LIBCLC", "PATH", "CUDA_PATH", "KC_CACHE", "KC_PRECOMPILED"});
}

std::vector<std::string> environment_include_paths() {
  const std::string path = environment_variable("CPATH");
  const std::vector<std::string_view> folders = text::split(path, ':');
  return {folders.begin(), folders.end()};
}

}  // namespace kc
