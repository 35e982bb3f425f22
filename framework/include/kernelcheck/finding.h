#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

enum class FindingKind {
  data_race,
  out_of_bounds,
  misaligned,
  uninitialized_read,
  unwritten_output,
  input_modified,
  barrier_divergence,
  warp_sync,
  division_by_zero,
  hang,
  assertion,
  device_fault,
};

/// Such as "data-race".
std::string_view to_string(FindingKind kind);
std::ostream& operator<<(std::ostream& stream, FindingKind kind);

struct Location {
  std::string file;
  int line = 0;

  bool operator==(const Location&) const = default;
};

/// A bug that showed while a kernel ran.
struct Finding {
  FindingKind kind = FindingKind::device_fault;
  /// Complete in itself: the place, the threads, the array and the likely remedy.
  std::string message;
  /// Where it showed, then the other side of a race or the origin of an undefined value.
  std::vector<Location> locations;
  std::uint64_t count = 1;  ///< How often it happened, over all threads.
};

/// The kind, the message and, above one, the count.
std::ostream& operator<<(std::ostream& stream, const Finding& finding);

}  // namespace kc
