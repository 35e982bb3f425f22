#include <kernelcheck/finding.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ostream>

#include "framework/core/fail.h"

namespace kc {
namespace {

constexpr std::array<std::string_view, 12> kNames{
    "data-race",        "out-of-bounds",  "misaligned",         "uninitialized-read",
    "unwritten-output", "input-modified", "barrier-divergence", "warp-sync",
    "division-by-zero", "hang",           "assertion",          "device-fault"};

}  // namespace

std::string_view to_string(FindingKind kind) { return kNames.at(static_cast<std::size_t>(kind)); }

FindingKind finding_kind(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    fail("there is no kind of finding '{}'; the kinds are {}", name, fmt::join(kNames, ", "));
  }
  return static_cast<FindingKind>(found - kNames.begin());
}

std::ostream& operator<<(std::ostream& stream, FindingKind kind) {
  return stream << to_string(kind);
}

bool names_file(std::string_view name, std::string_view path) {
  std::string end = std::filesystem::path(name).lexically_normal();
  while (end.starts_with("../")) end.erase(0, 3);
  const std::string whole = std::filesystem::path(path).lexically_normal();
  return whole == end || whole.ends_with('/' + end);
}

std::ostream& operator<<(std::ostream& stream, const Finding& finding) {
  stream << finding.kind;
  if (finding.count > 1) stream << " (" << finding.count << " times)";
  return stream << ": " << finding.message;
}

}  // namespace kc
