#include "framework/compile/watched_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <ctime>
#include <thread>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "framework/compile/files.h"

namespace kc {
namespace {

using namespace std::chrono_literals;

// The step of the coarsest file systems' stamps.
constexpr auto kCoarsestTick = 2s;

WallTime wall_time(const timespec& time) {
  return WallTime(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

// The clock that Linux stamps files with. It lags by up to a few milliseconds.
WallTime stamp_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return wall_time(now);
}

}  // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string installed_version(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format(" {} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

WallTime mark_time() {
  const WallTime now = std::chrono::system_clock::now();
  while (stamp_clock() <= now) std::this_thread::sleep_for(1ms);
  return now;
}

WatchedFile::WatchedFile(std::string path) : path_(std::move(path)) {
  const WallTime now = std::chrono::system_clock::now();
  if (const std::optional<std::string> bytes = read_file(path_)) contents_ = digest(*bytes);
  stamp_ = current_stamp();
  stamp_is_trusted_ = stamp_ ? stamp_->changed + kCoarsestTick < now : contents_.empty();
}

bool WatchedFile::is_unchanged() {
  if (stamp_is_trusted_ && current_stamp() == stamp_) return true;
  WatchedFile again(path_);
  if (again.contents_ != contents_) return false;
  *this = std::move(again);
  return true;
}

bool WatchedFile::predates(WallTime time) const {
  if (!stamp_) return true;
  const bool is_coarse = stamp_->changed.time_since_epoch() % 1s == 0s;
  return stamp_->changed + (is_coarse ? kCoarsestTick : 0s) <= time;
}

bool WatchedFile::is_same_as(const WatchedFile& other) const {
  return path_ == other.path_ && contents_ == other.contents_ && stamp_ == other.stamp_;
}

std::optional<WatchedFile::Stamp> WatchedFile::current_stamp() const {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) return std::nullopt;
  return Stamp{status.st_ino, status.st_size, wall_time(status.st_ctim)};
}

}  // namespace kc
