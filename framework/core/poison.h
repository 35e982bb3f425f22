#pragma once

#include <kernelcheck/dtype.h>
#include <kernelcheck/storage.h>

#include <span>

#include "framework/core/byte_ranges.h"

namespace kc {

/// Fills whole elements with what `kc::empty` holds: a quiet NaN that no arithmetic on numbers
/// gives in floating-point and complex types, and bytes of 0xA5 in the others.
void fill_with_poison(std::span<std::byte> elements, DType dtype);

/// The elements that the test never set. 0xA5 is a likely enough value for a small integer that
/// those count only in runs of four bytes, or when the storage holds nothing else.
ByteRanges unset_bytes(const Storage& storage, ElementType type);

}  // namespace kc
