#include "backends/cpu/checks/zeroed_array.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>
#include <malloc.h>
#include <sys/mman.h>

#include <cstring>

#include "framework/core/spare_blocks.h"

namespace kc::cpu::detail {

namespace {

constexpr std::size_t kHugePage = 2 << 20;

}  // namespace

void release_zeroed(void* memory) {
  if (malloc_usable_size(memory) < kHugePage) return keep_or_free_block(memory);
  std::free(memory);
}

void* allocate_zeroed(std::size_t bytes) {
  if (void* const spare =
          bytes < kHugePage ? take_spare_block(bytes, alignof(std::max_align_t)) : nullptr)
    return std::memset(spare, 0, bytes);
  void* const memory = std::calloc(bytes + 1, 1);
  if (memory == nullptr) {
    throw Error(
        fmt::format("there is no memory for {} MiB of checking; use a smaller input", bytes >> 20));
  }
  // Faulting small pages in would take longer than the checks do.
  void* aligned = memory;
  if (std::align(kHugePage, kHugePage, aligned, bytes) != nullptr) {
    madvise(aligned, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  return memory;
}

}  // namespace kc::cpu::detail
