#pragma once

#include <cstddef>

/// The allocator gives large blocks back to the system, and faulting one in again can take longer
/// than the kernel that uses it. A repeated launch asks for the same sizes, so a few are kept.
namespace kc {

/// Null if none fits closely.
void* take_spare_block(std::size_t size, std::size_t alignment);

/// For a block that `std::free` would take.
void keep_or_free_block(void* block);

}  // namespace kc
