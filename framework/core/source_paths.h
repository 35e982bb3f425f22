#pragma once

#include <filesystem>
#include <source_location>
#include <string>
#include <vector>

namespace kc {

/// Makes relative paths start at the folder of `where`. Any ".." stays, since what it means
/// depends on symbolic links.
inline void anchor(std::vector<std::string>& paths, const std::source_location& where) {
  const auto folder = std::filesystem::path(where.file_name()).parent_path();
  for (std::string& path : paths) path = folder / path;
}

}  // namespace kc
