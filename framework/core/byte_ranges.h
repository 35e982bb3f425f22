#pragma once

#include <kernelcheck/call.h>

#include <vector>

namespace kc {

/// What these functions return is sorted, and no two of its ranges touch.
using ByteRanges = std::vector<ByteRange>;

ByteRanges merged(ByteRanges ranges);

/// The bytes of the storage that the included elements occupy.
ByteRanges bytes_of(const Layout& layout, ElementType type);

/// The bytes of `buffer` that the kernel may write.
ByteRanges writable_bytes(const Invocation& invocation, std::size_t buffer);
/// Those of its `in` regions.
ByteRanges input_bytes(const Invocation& invocation, std::size_t buffer);

/// Both must be merged already.
ByteRanges subtract(const ByteRanges& ranges, const ByteRanges& holes);

/// The bytes of one element that are not padding.
ByteRanges fields_of(const Region& region);

std::size_t total_size(const ByteRanges& ranges);

}  // namespace kc
