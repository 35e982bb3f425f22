#include "framework/core/spare_blocks.h"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "framework/core/per_process.h"

namespace kc {
namespace {

constexpr std::size_t kLeastKept = 32 << 10;
constexpr std::size_t kMostBytes = 256 << 20;
// What stays when a new block is needed, and so can add to the program's peak.
constexpr std::size_t kMostBytesBesideNew = 16 << 20;
constexpr std::size_t kMostBlocks = 64;

class Spares {
 public:
  void* take(std::size_t size, std::size_t alignment) {
    const std::scoped_lock lock(mutex_);
    // The newest is the most likely to be in cache.
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](void* block) {
      const std::size_t room = malloc_usable_size(block);
      return room >= size && room - size <= std::max(size / 8, alignment) &&
             reinterpret_cast<std::uintptr_t>(block) % alignment == 0;
    });
    if (found == blocks_.rend()) {
      trim(kMostBytesBesideNew);
      return nullptr;
    }
    void* const block = *found;
    blocks_.erase(std::next(found).base());
    bytes_ -= malloc_usable_size(block);
    return block;
  }

  void keep(void* block) {
    const std::scoped_lock lock(mutex_);
    blocks_.push_back(block);
    bytes_ += malloc_usable_size(block);
    trim(kMostBytes);
  }

 private:
  void trim(std::size_t most) {
    while (bytes_ > most || blocks_.size() > kMostBlocks) {
      bytes_ -= malloc_usable_size(blocks_.front());
      std::free(blocks_.front());
      blocks_.erase(blocks_.begin());
    }
  }

  std::mutex mutex_;
  std::vector<void*> blocks_;  ///< The oldest first.
  std::size_t bytes_ = 0;
};

// A kept block would hide a test's use of a freed tensor from it.
bool has_address_sanitizer() {
  static const bool is_linked = dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
  return is_linked;
}

}  // namespace

void* take_spare_block(std::size_t size, std::size_t alignment) {
  return size < kLeastKept ? nullptr : per_process<Spares>().take(size, alignment);
}

void keep_or_free_block(void* block) {
  const std::size_t size = malloc_usable_size(block);
  if (size < kLeastKept || size > kMostBytes || has_address_sanitizer()) return std::free(block);
  per_process<Spares>().keep(block);
}

}  // namespace kc
