#include "framework/compile/files.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "framework/core/fail.h"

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
    fail("cannot write {}: {}", path.string(), std::generic_category().message(errno));
  }
}

bool is_inert_in_shell(std::string_view word) {
  return std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

ScratchFolder::ScratchFolder() {
  std::error_code error;
  fs::path parent = fs::canonical(fs::temp_directory_path(error), error);
  if (error || !is_inert_in_shell(parent.native())) parent = "/tmp";
  std::string pattern = parent / "kernelcheck-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    fail("cannot make a temporary folder: {}; set TMPDIR to a writable one",
         std::generic_category().message(errno));
  }
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kc
