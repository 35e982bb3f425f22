#include "backends/cpu/observers/wider_accesses.h"

#include <algorithm>

namespace kc::cpu {

void WiderAccesses::add(const Warp& warp, const WarpRequest& request, std::uint64_t step,
                        std::uint64_t sectors) {
  const auto piece_size =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(step, kMemoryArchitecture.widest_access));
  if (piece_size <= request.size) return;
  WarpRequest pieces = request;
  for (std::uint64_t& offset : pieces.offsets) offset &= ~std::uint64_t{piece_size - 1};
  const std::uint32_t bytes = ((1U << request.size) - 1)
                              << (request.offsets[first_lane(request.lanes)] % piece_size);

  const std::size_t index = warp.block->seat * warp.block->warps.size() + warp.index;
  if (index >= groups_.size()) groups_.resize(index + 1);
  Group& group = groups_[index];
  if (group.block != warp.block->number || (group.bytes & bytes) != 0 || group.pieces != pieces) {
    close(group);
    group = {warp.block->number, pieces, piece_size, 0, sectors};
  }
  group.bytes |= bytes;
}

void WiderAccesses::close(Group& group) {
  for (std::uint32_t width = group.piece_size; width > group.pieces.size; width /= 2) {
    for (std::uint32_t first = 0; first < group.piece_size; first += width) {
      const std::uint32_t all = ((1U << width) - 1) << first;
      if ((group.bytes & all) != all) continue;
      group.bytes &= ~all;
      saved_sectors_ += (width / group.pieces.size - 1) * group.sectors;
      width_ = std::max(width_, width);
    }
  }
}

void WiderAccesses::pass_barrier(const Block& block) {
  const std::size_t first = block.seat * block.warps.size();
  for (std::size_t i = first; i < std::min(first + block.warps.size(), groups_.size()); ++i) {
    close(groups_[i]);
    groups_[i].bytes = 0;
  }
}

void WiderAccesses::finish() {
  for (Group& group : groups_) close(group);
}

void WiderAccesses::merge(WiderAccesses& other) {
  other.finish();
  width_ = std::max(width_, other.width_);
  saved_sectors_ += other.saved_sectors_;
}

}  // namespace kc::cpu
