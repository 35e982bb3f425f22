#pragma once

#include <vector>

#include "backends/cpu/machine/observer.h"

namespace kc::cpu {

/// The sides of a block's asynchronous copies that have not been waited for, each with a tag.
class PendingCopies {
 public:
  bool is_unused() const { return warps_.empty(); }
  void clear() { warps_.clear(); }

  void start(const Warp& warp, const Access& access, std::uint64_t tag) {
    OfWarp& own = of(warp);
    own.pending.push_back({access, own.committed, tag});
  }
  void commit(const Warp& warp) {
    OfWarp& own = of(warp);
    for (const int lane : EachLane(warp.active)) ++own.committed[lane];
  }

  /// Calls `land(access, tag)` with the lanes of each copy that the wait completes.
  template <class Land>
  void await(const Warp& warp, std::uint32_t groups_left, Land land) {
    OfWarp& own = of(warp);
    std::erase_if(own.pending, [&](Copy& copy) {
      Access landed = copy.access;
      landed.lanes &= warp.active;
      for (const int lane : EachLane(groups_left == kEvenUncommitted ? 0 : landed.lanes)) {
        if (own.committed[lane] - copy.groups[lane] <= groups_left) landed.lanes &= ~lane_bit(lane);
      }
      if (landed.lanes != 0) land(landed, copy.tag);
      copy.access.lanes &= ~landed.lanes;
      return copy.access.lanes == 0;
    });
  }

  /// Calls `visit(access, tag)`.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const OfWarp& warp : warps_) {
      for (const Copy& copy : warp.pending) visit(copy.access, copy.tag);
    }
  }

 private:
  struct Copy {
    Access access;
    PerLane<std::uint32_t> groups;
    std::uint64_t tag;
  };
  struct OfWarp {
    PerLane<std::uint32_t> committed{};
    std::vector<Copy> pending;
  };

  OfWarp& of(const Warp& warp) {
    warps_.resize(warp.block->warps.size());
    return warps_[warp.index];
  }

  std::vector<OfWarp> warps_;
};

}  // namespace kc::cpu
