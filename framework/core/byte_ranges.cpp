#include "framework/core/byte_ranges.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace kc {
namespace {

/// The same positions, visited in long ascending runs: a transposed matrix becomes a single one.
Layout in_storage_order(const Layout& layout) {
  if (layout.mask || layout.shape.size() == 0 || layout.is_contiguous()) return layout;
  Layout ordered{.offset = layout.offset};
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    const std::int64_t stride = layout.strides[axis];
    const std::int64_t extent = layout.shape[axis];
    if (stride == 0 || extent == 1) continue;
    if (stride < 0) ordered.offset += stride * (extent - 1);
    axes.emplace_back(std::abs(stride), extent);
  }
  std::ranges::sort(axes, std::greater{});
  std::vector<std::int64_t> extents;
  for (const auto& [stride, extent] : axes) {
    ordered.strides.push_back(stride);
    extents.push_back(extent);
  }
  ordered.shape = Shape(std::move(extents));
  return ordered;
}

ByteRanges bytes_of_regions(const Invocation& invocation, std::size_t buffer, bool are_inputs) {
  ByteRanges ranges;
  for (const Region& region : invocation.regions) {
    if (region.buffer != buffer || (region.direction == Direction::in) != are_inputs) continue;
    std::ranges::copy(bytes_of(region.layout, region.type), std::back_inserter(ranges));
  }
  return merged(std::move(ranges));
}

}  // namespace

ByteRanges merged(ByteRanges ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &ByteRange::begin)) {
    std::ranges::sort(ranges, {}, &ByteRange::begin);
  }
  std::size_t kept = 0;
  for (const ByteRange range : ranges) {
    if (kept > 0 && range.begin <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

ByteRanges bytes_of(const Layout& layout, ElementType type) {
  ByteRanges ranges;
  in_storage_order(layout).for_each_run([&](const Layout::Run& run) {
    ranges.push_back({run.position * type.size, (run.position + run.length) * type.size});
  });
  return merged(std::move(ranges));
}

ByteRanges writable_bytes(const Invocation& invocation, std::size_t buffer) {
  return bytes_of_regions(invocation, buffer, false);
}

ByteRanges input_bytes(const Invocation& invocation, std::size_t buffer) {
  return bytes_of_regions(invocation, buffer, true);
}

ByteRanges subtract(const ByteRanges& ranges, const ByteRanges& holes) {
  ByteRanges rest;
  auto hole = holes.begin();
  for (auto [begin, end] : ranges) {
    for (; hole != holes.end() && hole->begin < end; ++hole) {
      if (hole->begin > begin) rest.push_back({begin, hole->begin});
      begin = std::max(begin, hole->end);
      if (hole->end > end) break;  // It may reach into the next range too.
    }
    if (begin < end) rest.push_back({begin, end});
  }
  return rest;
}

ByteRanges fields_of(const Region& region) {
  return subtract({{0, region.type.size}}, merged(region.padding));
}

std::size_t total_size(const ByteRanges& ranges) {
  std::size_t total = 0;
  for (const ByteRange& range : ranges) total += range.end - range.begin;
  return total;
}

}  // namespace kc
