#include "backends/cpu/screen/mark_pages.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/screen/doubt.h"

namespace kc::cpu {

std::uint32_t MarkPages::add_page(std::size_t page) {
  constexpr std::size_t kMostMarks = 1 << 29;  // As far as a gather reaches.
  constexpr std::size_t kManyMarks = 1 << 20;
  const std::size_t start = pages_.size() * kGranules;
  if (start >= kMostMarks) throw Doubt{};
  pages_.push_back(page);
  if (writes.size() == start) {
    for (Marks* marks : {&writes, &reads}) {
      // Room that is only reserved takes no memory, while growing by copies would take double.
      if (start == kManyMarks) marks->reserve(std::min(page_count_ * kGranules, kMostMarks));
      marks->resize(start + kGranules);
    }
  }
  return static_cast<std::uint32_t>(start + 1);
}

void MarkPages::start_block() {
  if (std::exchange(has_reads_elsewhere, false))
    std::fill_n(reads.data(), pages_.size() * kGranules, 0);
  for (const std::size_t page : pages_) starts_[page] = 0;
  pages_.clear();
}

}  // namespace kc::cpu
