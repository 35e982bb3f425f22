#include "framework/compile/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "framework/compile/files.h"
#include "framework/compile/toolchain.h"
#include "framework/compile/watched_file.h"

namespace kc {
namespace {

namespace fs = std::filesystem;

// Empty when the environment names no place for it.
fs::path cache_folder() {
  if (fs::path own = environment_variable("KC_CACHE"); !own.empty()) return own;
  if (const fs::path xdg = environment_variable("XDG_CACHE_HOME"); xdg.is_absolute()) {
    return xdg / "kernelcheck";
  }
  const fs::path home = environment_variable("HOME");
  return home.empty() ? home : home / ".cache/kernelcheck";
}

}  // namespace

std::optional<std::string> read_cache_file(const fs::path& path) {
  const std::string file = read_file(path).value_or("");
  const std::size_t end_of_digest = file.find('\n');
  if (end_of_digest == std::string::npos) return std::nullopt;
  std::string contents = file.substr(end_of_digest + 1);
  if (digest(contents) != file.substr(0, end_of_digest)) return std::nullopt;
  return contents;
}

CacheSlot::CacheSlot(const fs::path& name) {
  const fs::path folder = cache_folder();
  if (folder.empty()) return;
  path_ = folder / name;
  std::error_code ignored;
  fs::create_directories(path_.parent_path(), ignored);
  lock_ = open((path_.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  while (lock_ >= 0 && flock(lock_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

CacheSlot::~CacheSlot() {
  if (lock_ < 0) return;
  // Closing alone would leave the lock with a child that was forked meanwhile.
  flock(lock_, LOCK_UN);
  close(lock_);
}

void CacheSlot::write(std::string_view contents) const {
  if (lock_ < 0) return;
  const fs::path draft = path_.string() + ".draft";
  std::ofstream stream(draft, std::ios::binary);
  stream << digest(contents) << '\n' << contents;
  stream.close();
  std::error_code ignored;
  if (stream) fs::rename(draft, path_, ignored);
}

}  // namespace kc
