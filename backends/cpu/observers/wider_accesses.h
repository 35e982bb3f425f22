#pragma once

#include <kernelcheck/memory_analysis.h>

#include <vector>

#include "backends/cpu/machine/block.h"

namespace kc::cpu {

/// Finds, among the loads or the stores of one array, successive requests of a warp that one wider
/// request could replace: each lane's bytes fill an aligned piece of 16 bytes or less.
class WiderAccesses {
 public:
  /// `step` is the largest power of two that divides all distances between its lanes.
  void add(const Warp& warp, const WarpRequest& request, std::uint64_t step, std::uint64_t sectors);
  /// No request can be moved across a barrier.
  void pass_barrier(const Block& block);
  /// Call it after the last `add`, and before the next two.
  void finish();
  /// Finishes `other`, which saw other blocks, and takes in what it found.
  void merge(WiderAccesses& other);

  std::uint32_t width() const { return width_; }  ///< The widest found, or 0.
  std::uint64_t saved_sectors() const { return saved_sectors_; }

 private:
  /// Requests whose lanes each stay in one piece, and which therefore have the same sectors.
  struct Group {
    std::uint64_t block = 0;
    WarpRequest pieces;
    std::uint32_t piece_size = 0;
    std::uint32_t bytes = 0;  ///< A bit for each byte of a piece that has been accessed.
    std::uint64_t sectors = 0;
  };

  void close(Group& group);

  std::vector<Group> groups_;  ///< By seat, then by warp.
  std::uint32_t width_ = 0;
  std::uint64_t saved_sectors_ = 0;
};

}  // namespace kc::cpu
