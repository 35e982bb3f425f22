#include "backends/cpu/checks/zeroed_array.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>
#include <sys/mman.h>

namespace kc::cpu::detail {

void* allocate_zeroed(std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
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
