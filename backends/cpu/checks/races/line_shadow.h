#pragma once

#include "backends/cpu/checks/races/scan.h"
#include "backends/cpu/checks/zeroed_array.h"

namespace kc::cpu {

/// The shadow of a buffer while warps only stream through it: each plain access has the same size,
/// and puts lane `i` on granule `i` of a line of 32. One record then stands for a line's 32 cells.
class LineShadow {
 public:
  struct Line {
    Record write;
    Record read;
  };

  bool is_empty() const { return !lines_; }
  std::size_t count() const { return count_; }
  const Line& operator[](std::size_t index) const { return lines_[index]; }

  /// Records the access if that is plainly safe and loses nothing. `shift` gives the granule.
  bool try_record(const Access& access, int shift, const Record& record, const Horizon& horizon) {
    const int lead = first_lane(access.lanes);
    const bool in_step =
        access.pattern == Access::Pattern::contiguous || access.lanes == lane_bit(lead);
    const std::uint64_t start = access.offset_of(lead) - (std::uint64_t{1} << shift) * lead;
    if (!in_step || access.size != 1U << shift || start % (kWarpSize * access.size) != 0)
      return false;
    if (!lines_) {
      count_ = (access.array->size >> shift) / kWarpSize + 1;
      lines_ = ZeroedArray<Line>(count_);
    }

    Line& line = lines_[(start >> shift) / kWarpSize];
    // In the same warp, the same granule means the same thread.
    const auto is_before = [&](const Record& old) {
      const bool same_warp = (old.stamp & kThreadField) == horizon.first_thread;
      return old.lanes == 0 ||
             (old.stamp >= horizon.own_since && (same_warp || old.stamp < horizon.block_floor));
    };
    const bool writes = access.values != nullptr;
    Record& replaced = writes ? line.write : line.read;
    const bool read_stands_for_write =
        line.read.time() >= line.write.time() && (line.write.lanes & ~line.read.lanes) == 0;
    if (!is_before(line.write) || !is_before(line.read) || (replaced.lanes & ~record.lanes) != 0 ||
        (writes && !read_stands_for_write)) {
      return false;
    }
    replaced = record;
    return true;
  }

 private:
  ZeroedArray<Line> lines_;
  std::size_t count_ = 0;
};

}  // namespace kc::cpu
