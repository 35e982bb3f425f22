#pragma once

#include <algorithm>
#include <cstddef>

#include "framework/core/parallel.h"

namespace kc {

/// `in_parallel`, for work that has no result.
void for_each_part(std::int64_t size, std::int64_t grain, const auto& work) {
  in_parallel(size, grain, [&](std::int64_t begin, std::int64_t end) {
    work(begin, end);
    return 0;
  });
}

/// `in_parallel`, for work that takes about as long as copying `size` bytes.
auto in_parallel_by_bytes(std::size_t size, const auto& work) {
  constexpr std::size_t kPiece = 32;  // Takes about as long as computing one element does.
  constexpr std::int64_t kPiecesInPage = 128;
  const auto pieces = static_cast<std::int64_t>((size + kPiece - 1) / kPiece);
  return in_parallel(pieces, kPiecesInPage, [&](std::int64_t begin, std::int64_t end) {
    return work(begin * kPiece, std::min(end * kPiece, size));
  });
}

void for_each_part_of_bytes(std::size_t size, const auto& work) {
  in_parallel_by_bytes(size, [&](std::size_t begin, std::size_t end) {
    work(begin, end);
    return 0;
  });
}

/// `memcpy`, on all cores if that is faster.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  const auto copy = [&](std::size_t begin, std::size_t end) {
    std::copy(from + begin, from + end, to + begin);
  };
  constexpr std::size_t kLeastShared = std::size_t{1} << 20;
  size < kLeastShared ? copy(0, size) : for_each_part_of_bytes(size, copy);
}

}  // namespace kc
