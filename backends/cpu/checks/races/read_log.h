#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <vector>

#include "backends/cpu/checks/races/stamp.h"
#include "backends/cpu/machine/memory.h"

namespace kc::cpu {

struct Warp;

/// Bytes from `begin` to before `end`.
struct Span {
  std::uint32_t begin;
  std::uint32_t end;

  bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
};

/// A few spans that cover at least what was added.
class Spans {
 public:
  bool empty() const { return spans_.empty(); }
  void clear() { spans_.clear(); }
  bool overlaps(const Span& span) const {
    return std::ranges::any_of(spans_, [&](const Span& each) { return each.overlaps(span); });
  }
  void add(const Span& span) {
    const auto gap = [&](const Span& each) {
      return std::max<std::int64_t>(std::int64_t{each.begin} - span.end,
                                    std::int64_t{span.begin} - each.end);
    };
    const auto nearest = std::ranges::min_element(spans_, {}, gap);
    if (nearest == spans_.end() || (gap(*nearest) > 0 && spans_.size() < spans_.capacity())) {
      spans_.push_back(span);
    } else {
      *nearest = {std::min(nearest->begin, span.begin), std::max(nearest->end, span.end)};
    }
  }

 private:
  boost::container::static_vector<Span, 4> spans_;
};

/// Between two barriers, most of a shared array is either read or written. A read of bytes that
/// nothing has written since the barrier is only noted here, and recorded if a write follows.
struct ReadLog {
  struct Read {
    Access access;
    Stamp stamp;
    const Warp* warp;
    Span span;
  };
  static constexpr std::size_t kCapacity = 64;

  void clear() {
    reads.clear();
    written.clear();
    forgotten.clear();
    has_skipped = false;
  }

  std::vector<Read> reads;
  Spans written;
  Spans forgotten;           ///< Of the reads for which there was no room.
  bool has_skipped = false;  ///< There were reads of which not even that was kept.
};

}  // namespace kc::cpu
