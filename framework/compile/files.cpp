#include "framework/compile/files.h"

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace kc {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) return std::nullopt;
  std::ostringstream contents;
  contents << stream.rdbuf();
  return std::move(contents).str();
}

void write_file(const fs::path& path, std::string_view contents) {
  std::ofstream stream(path, std::ios::binary);
  if (!(stream << contents << std::flush)) {
    throw Error(
        fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
  }
}

ScratchFolder::ScratchFolder() {
  std::error_code error;
  std::string pattern = fs::temp_directory_path(error) / "kernelcheck-XXXXXX";
  if (!error && mkdtemp(pattern.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) {
    throw Error(fmt::format("cannot make a temporary folder: {}; set TMPDIR to a writable one",
                            error.message()));
  }
  path_ = fs::canonical(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kc
