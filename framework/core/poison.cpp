#include "framework/core/poison.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace kc {
namespace {

/// Repeated to eight bytes.
std::uint64_t poison_pattern(DType dtype) {
  switch (dtype) {
    case e4m3:  // Its only NaN but the one that conversions give.
      return 0xFFFFFFFFFFFFFFFF;
    case e5m2:
      return 0xFDFDFDFDFDFDFDFD;
    case f16:
      return 0x7EA5'7EA5'7EA5'7EA5;
    case bf16:
      return 0x7FE5'7FE5'7FE5'7FE5;
    case f32:
    case c64:
      return 0x7FE5A5A5'7FE5A5A5;
    case f64:
    case c128:
      return 0x7FFDA5A5A5A5A5A5;
    default:
      return 0xA5A5A5A5A5A5A5A5;
  }
}

}  // namespace

void fill_with_poison(std::span<std::byte> elements, DType dtype) {
  const std::uint64_t pattern = poison_pattern(dtype);
  std::size_t at = 0;
  for (; at + sizeof pattern <= elements.size(); at += sizeof pattern) {
    std::memcpy(elements.data() + at, &pattern, sizeof pattern);
  }
  if (at < elements.size()) std::memcpy(elements.data() + at, &pattern, elements.size() - at);
}

ByteRanges unset_bytes(const Storage& storage, ElementType type) {
  if (!storage.began_empty) return {};
  constexpr std::size_t kElementsAtOnce = 256;
  std::vector<std::byte> poison(std::min(kElementsAtOnce * type.size, storage.size()));
  fill_with_poison(poison, type.dtype);
  const auto is_poison = [&](std::size_t at, std::size_t size) {
    return at + size <= storage.size() &&
           std::memcmp(storage.data() + at, poison.data(), size) == 0;
  };
  const std::size_t shortest_run =
      is_float(type.dtype) ? 1 : std::min(std::size_t{4}, storage.size());

  ByteRanges unset;
  for (std::size_t at = 0; at < storage.size(); at += type.size) {
    if (storage.data()[at] != poison.front()) continue;
    const std::size_t begin = at;
    while (is_poison(at, poison.size())) at += poison.size();
    while (is_poison(at, type.size)) at += type.size;
    if (at - begin >= shortest_run) unset.push_back({begin, at});
  }
  return unset;
}

}  // namespace kc
