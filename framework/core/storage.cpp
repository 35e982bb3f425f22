#include <kernelcheck/storage.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "framework/core/fail.h"
#include "framework/core/parts.h"
#include "framework/core/spare_blocks.h"

namespace kc {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// Faulting in small pages costs several times as much as filling them.
constexpr std::size_t alignment_for(std::size_t size) {
  return size >= 2 * kHugePage ? kHugePage : Storage::kAlignment;
}

constexpr std::size_t padded(std::size_t size) {
  const std::size_t alignment = alignment_for(size);
  return std::max((size + alignment - 1) / alignment * alignment, alignment);
}

std::byte* allocate(std::size_t size) {
  if (size > Storage::kMaxBytes) {
    fail("{} bytes is more than the {} GiB that one tensor may hold; test a smaller size", size,
         Storage::kMaxBytes >> 30);
  }
  void* bytes = take_spare_block(padded(size), alignment_for(size));
  if (bytes != nullptr) return static_cast<std::byte*>(bytes);
  bytes = std::aligned_alloc(alignment_for(size), padded(size));
  if (bytes == nullptr) fail("out of memory for a tensor of {} bytes; test a smaller size", size);
  if (alignment_for(size) == kHugePage) madvise(bytes, padded(size), MADV_HUGEPAGE);
  return static_cast<std::byte*>(bytes);
}

}  // namespace

Storage::Storage(std::size_t size) : bytes_(allocate(size), {false}), size_(size) {}

Storage::Storage(std::span<const std::byte> contents) : Storage(contents.size()) {
  copy_bytes(data(), contents.data(), contents.size());
}

std::shared_ptr<const Storage> Storage::borrow(std::span<const std::byte> bytes, bool began_empty) {
  Storage view(const_cast<std::byte*>(bytes.data()), bytes.size());
  view.began_empty = began_empty;
  return std::make_shared<const Storage>(std::move(view));
}

std::shared_ptr<Storage> Storage::clone() const {
  auto copy = std::make_shared<Storage>(bytes());
  copy->began_empty = began_empty;
  return copy;
}

void Storage::Release::operator()(std::byte* bytes) const {
  if (!is_borrowed) keep_or_free_block(bytes);
}

}  // namespace kc
