#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kc {

/// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

/// Size and modification time, which is enough for what a package manager puts in place.
std::string installed_version(const std::string& path);

using WallTime = std::chrono::system_clock::time_point;

/// A time that lies after the stamps of all changes so far, and before those of all to come.
WallTime mark_time();

/// Tells whether a file that a user may edit, or create, still has the contents that it had.
class WatchedFile {
 public:
  /// Reads the file.
  explicit WatchedFile(std::string path);

  const std::string& path() const { return path_; }
  /// A digest; empty when there is no file.
  const std::string& contents() const { return contents_; }

  /// One `stat` once the file is a few seconds old. Until then its stamp cannot be trusted, since
  /// a second edit may get the same one, and the file is read again.
  bool is_unchanged();
  /// Whether it was last written before `time`, which came from `mark_time`.
  bool predates(WallTime time) const;
  /// Whether nothing was written between the two looks.
  bool is_same_as(const WatchedFile& other) const;

 private:
  struct Stamp {
    std::uint64_t inode;
    std::int64_t size;
    WallTime changed;  ///< Unlike the modification time, no tool can set this one back.

    bool operator==(const Stamp&) const = default;
  };

  std::optional<Stamp> current_stamp() const;

  std::string path_;
  std::string contents_;
  std::optional<Stamp> stamp_;
  bool stamp_is_trusted_ = false;
};

}  // namespace kc
