#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kc {

/// The contents of a file that a `CacheSlot` wrote. Unset when it is missing or damaged.
std::optional<std::string> read_cache_file(const std::filesystem::path& path);

/// One file of the disk cache, which no other process or thread holds while this object lives.
/// Where the cache cannot be written, a slot holds no lock and stores nothing.
class CacheSlot {
 public:
  /// Waits for the lock. `name` is relative to the cache's folder.
  explicit CacheSlot(const std::filesystem::path& name);
  ~CacheSlot();
  CacheSlot(const CacheSlot&) = delete;
  CacheSlot& operator=(const CacheSlot&) = delete;

  std::optional<std::string> read() const { return read_cache_file(path_); }
  void write(std::string_view contents) const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace kc
