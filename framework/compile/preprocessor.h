#pragma once

#include <kernelcheck/program.h>

#include <filesystem>
#include <string>
#include <vector>

/// What nvcc and Clang have in common: how sources reach them, and what they say they read.
namespace kc {

/// Raw flags, sorted by who takes them.
struct Flags {
  struct Path {
    std::string flag;  ///< Such as "-I" or "-include".
    std::string path;  ///< Absolute, since compilers run in a folder of their own.
  };

  std::vector<std::string> macros;  ///< -D and -U, each one argument.
  std::vector<Path> paths;          ///< `CompileOptions::include_paths` come first.
  std::vector<std::string> others;

  /// Relative paths start at `base`, or else at the working folder.
  explicit Flags(const CompileOptions& options, const std::filesystem::path& base = {});
  /// Whether one of `others` starts with one of these.
  bool has(std::initializer_list<std::string_view> prefixes) const;
};

/// The folders that the program brings to the search for headers: its files', then its options'.
std::vector<std::string> search_folders(const Program& program);

/// Macros, search folders and the request for `files_read`, as GCC and Clang take them.
std::vector<std::string> preprocessor_arguments(const Program& program);

/// Text that defines the program's macros and includes its files. It needs files that this writes
/// to `folder`, where the compiler is to run.
std::string unit_text(const Program& program, const std::filesystem::path& folder);

/// The files outside `folder` that the compiler read, when it ran there.
std::vector<std::string> files_read(const std::filesystem::path& folder);

/// The folders of those of `inputs` whose paths end in one of `landmarks`, less that ending.
std::vector<std::string> folders_holding(const std::vector<std::string>& inputs,
                                         std::initializer_list<std::string_view> landmarks);

/// A compiler's output, shortened, and without the lines about `unit_text`.
std::string user_log(std::string_view output);

}  // namespace kc
