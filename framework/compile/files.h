#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kc {

/// Unset when there is no regular file there that can be read.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Throws `Error` on failure.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// A new, private folder, which is removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace kc
