#pragma once

#include <kernelcheck/out_of_line.h>
#include <kernelcheck/program.h>

#include <concepts>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

namespace kc {

/// One implementation of a kernel. Relative paths start at the file that declares the `Kernel`.
class Source {
 public:
  template <class Path>
    requires std::constructible_from<std::string, const Path&>
  Source(const Path& path) : Source(file(std::string(path))) {}
  KC_DECLARE_COPIES(Source);

  /// Compiled as one unit, in this order. The last one's extension gives the language.
  static Source files(std::vector<std::string> paths);

  /// When `code` stands word for word in the calling file, as a raw string does, messages give
  /// that file's own lines. Includes are found in that file's folder.
  static Source text(Language language, std::string code,
                     std::source_location where = std::source_location::current());

  /// For a source that calls the kernel by another name.
  [[nodiscard]] Source with_entry(std::string entry) const;
  /// Adds to the kernel's options, and wins where the two disagree.
  [[nodiscard]] Source with_options(const CompileOptions& options) const;

 private:
  friend class Kernel;
  class Text;

  Source();
  static Source file(std::string path);
  /// This source as part of a kernel that is declared at `where`.
  Source placed(const std::string& entry, const CompileOptions& kernel_options,
                const std::source_location& where) const;
  Program program() const;

  std::vector<std::string> paths_;
  std::shared_ptr<Text> text_;
  std::string entry_;
  CompileOptions options_;
};

}  // namespace kc
