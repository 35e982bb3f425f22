#include "backends/cpu/screen/buffer_rules.h"

#include <algorithm>

#include "backends/region_names.h"

namespace kc::cpu {
namespace {

bool meet(const BitSet& a, const BitSet& b) { return a && b && a.first_shared_with(b); }

void absorb(BitSet& into, BitSet& from) {
  if (!into) {
    into = std::move(from);
  } else if (from) {
    into.insert(from);
  }
}

}  // namespace

bool Touched::merge(Touched other) {
  if (meet(written, other.written) || meet(written, other.read) || meet(read, other.written))
    return false;
  absorb(read, other.read);
  absorb(written, other.written);
  absorb(updated, other.updated);
  return true;
}

BufferRules::BufferRules(std::size_t size, std::uint32_t narrowest_write)
    : size_(size), shift_(std::countr_zero(narrowest_write)) {}

BufferRules::BufferRules(const Call& call, const Invocation& invocation, std::size_t buffer,
                         std::uint32_t narrowest_write)
    : BufferRules(call.buffers[buffer].contents->size(), narrowest_write) {
  if (!invocation.uses(buffer)) return;
  const ByteRanges defined = defined_bytes(call, invocation, buffer);
  const ByteRanges writable = writable_bytes(invocation, buffer);
  for (const Region& region : invocation.regions) {
    if (region.buffer != buffer || region.direction != Direction::out) continue;
    outputs_.push_back(&region);
    needs_no_contents_ |= defined.empty() && region.padding.empty() &&
                          total_size(bytes_of(region.layout, region.type)) == size_;
  }

  const bool is_all_defined = total_size(defined) == size_;
  const bool is_partly_writable = invocation.writes(buffer) && total_size(writable) != size_;
  // No granule may be partly defined or partly writable.
  std::size_t edges = narrowest_write;
  for (const auto& [begin, end] : defined) edges |= is_all_defined ? 0 : begin | end;
  for (const auto& [begin, end] : writable) edges |= is_partly_writable ? begin | end : 0;
  shift_ = std::countr_zero(edges);
  if (!is_all_defined) defined_ = whole_granules_of(defined);
  if (is_partly_writable) writable_ = whole_granules_of(writable);
}

BitSet BufferRules::whole_granules_of(const ByteRanges& ranges) const {
  BitSet set(granules());
  for (const auto& [begin, end] : ranges) set.insert(begin >> shift_, end >> shift_);
  return set;
}

bool BufferRules::are_kept(const Touched& touched) const {
  const auto& [read, written, updated] = touched;
  if (meet(updated, read) || meet(updated, written)) return false;
  if (updated && defined_ && !updated.is_within(defined_)) return false;
  for (const BitSet* changed : {&written, &updated}) {
    if (*changed && writable_ && !changed->is_within(writable_)) return false;
  }
  return std::ranges::none_of(outputs_, [&](const Region* output) {
    return describe_unwritten(*output,
                              [&](ByteRange bytes) {
                                return touched.written &&
                                       touched.written.contains(bytes.begin >> shift_,
                                                                ((bytes.end - 1) >> shift_) + 1);
                              })
        .has_value();
  });
}

ByteRanges BufferRules::undefined_after(const Touched& touched) const {
  ByteRanges ranges;
  for (std::size_t first = 0; defined_ && first << shift_ < size_; first += kWarpSize) {
    const LaneMask known =
        defined_.bits_at(first) | (touched.written ? touched.written.bits_at(first) : 0);
    for (const int each : EachLane(~known)) {
      const std::size_t begin = (first + each) << shift_;
      if (begin >= size_) break;
      if (ranges.empty() || ranges.back().end != begin) ranges.push_back({begin, begin});
      ranges.back().end = std::min(begin + (std::size_t{1} << shift_), size_);
    }
  }
  return ranges;
}

}  // namespace kc::cpu
