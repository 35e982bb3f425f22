#pragma once

#include <kernelcheck/storage.h>

#include <cstdint>
#include <filesystem>

#include "framework/case/node.h"

namespace kc::cases {

inline constexpr std::size_t kMaxCaseBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxTotalBufferBytes = 2 * Storage::kMaxBytes;

/// What a case's meaning depends on, beside its text.
struct Context {
  std::filesystem::path folder;  ///< Absolute.
  std::uint64_t seed = 0;
  std::size_t max_buffer_bytes = Storage::kMaxBytes;
  std::size_t max_total_bytes = kMaxTotalBufferBytes;

  std::string path_in(const Node& node) const {
    if (node.text().empty()) node.expected("a path");
    return folder / node.text();
  }
};

}  // namespace kc::cases
