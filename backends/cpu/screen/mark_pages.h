#pragma once

#include <vector>

#include "backends/cpu/checks/zeroed_array.h"
#include "backends/cpu/screen/marks.h"

namespace kc::cpu {

/// Marks for the pages of a global array that the running block has touched. The next block takes
/// them over, so they stay in cache however large the array is.
class MarkPages {
 public:
  static constexpr std::size_t kGranules = 128;

  MarkPages() = default;
  explicit MarkPages(std::size_t granules)
      : page_count_(granules / kGranules + 1), starts_(page_count_) {}

  /// Where the granule's marks are. It may move them all. Throws `Doubt` when there are too many.
  std::uint32_t place_of(std::size_t granule) {
    std::uint32_t& start = starts_[granule / kGranules];
    if (start == 0) start = add_page(granule / kGranules);
    return start - 1 + granule % kGranules;
  }
  void start_block();

  Marks writes;
  Marks reads;
  bool has_reads_elsewhere = false;

 private:
  std::uint32_t add_page(std::size_t page);

  std::size_t page_count_ = 0;
  ZeroedArray<std::uint32_t> starts_;  ///< By page, plus one.
  std::vector<std::size_t> pages_;
};

}  // namespace kc::cpu
