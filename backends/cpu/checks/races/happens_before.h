#pragma once

#include <array>
#include <boost/container/flat_map.hpp>
#include <deque>
#include <memory>
#include <vector>

#include "backends/cpu/checks/races/clock.h"
#include "backends/cpu/machine/block.h"

namespace kc::cpu {

/// What has been released through one location, for whoever reads it.
struct Channel {
  struct ForBlock {
    std::uint64_t number = 0;
    Clock clock;
  };

  Clock for_device;
  boost::container::flat_map<std::size_t, ForBlock> for_seat;
  std::pair<std::uint64_t, int> writer{0, -1};  ///< The latest, by block and thread.
};

/// Follows a launch's synchronisation, and tells which earlier accesses a thread comes after.
///
/// Barriers, by far the most common, only raise a floor: all that a block or warp did before its
/// floor is known to all its threads. Clocks hold the rest.
class HappensBefore {
 public:
  HappensBefore();
  HappensBefore(const HappensBefore&) = delete;
  HappensBefore& operator=(const HappensBefore&) = delete;
  ~HappensBefore();

  void start_block(const Block& block);
  /// Everything below is about the block that was entered last.
  void enter(const Block& block) {
    if (seat_ != block.seat) resume(block);
  }

  Time now() const { return now_; }
  void tick();
  Time start() const { return current_->start; }
  /// Every tick from here on is this block's.
  Time resumed_at() const { return resumed_at_; }
  Time floor() const { return current_->floor; }
  Time floor(const Warp& warp) const { return current_->warps[warp.index].floor; }
  std::uint64_t block_at(Time time) const { return owners_[time / kTicksPerEra]; }

  /// Whether all of the block's threads come after all of `record`.
  bool is_settled(const Record& record) const;
  /// The lanes of `record` that this lane does not come after.
  LaneMask unordered(const Warp& warp, int lane, const Record& record) const;
  /// Whether the block has read a release of `record`, even with no fence after it.
  bool has_seen_released(const Record& record) const;

  void meet_lanes(const Warp& warp, LaneMask lanes);
  void arrive(const Warp& warp, std::uint32_t barrier);
  /// True if the whole block met.
  bool complete_barrier(const Block& block, std::uint32_t barrier);
  void fence(const Warp& warp, const Ordering& ordering);

  /// Whether a strong write by this block may have anything to release.
  bool has_fenced() const { return current_->has_fenced; }
  void read(const Warp& warp, int lane, const Ordering& ordering, const Channel& channel);
  /// A read-modify-write `continues` what was released before it.
  void write(const Warp& warp, int lane, const Ordering& ordering, bool continues,
             Channel& channel);

 private:
  static constexpr Time kTicksPerEra = 64;
  static constexpr int kScopes = 2;

  /// What threads pool when they meet. As `fence.sc` is cumulative, one thread's fence may serve
  /// another's atomic once a barrier lies between them.
  struct Knowledge {
    Clock acquired;
    std::array<Clock, kScopes> released;  ///< By a fence, and waiting for a strong write.
    std::array<Clock, kScopes> observed;  ///< By a strong read, and waiting for a fence.

    void join(const Knowledge& other);
  };
  struct Snapshot;
  struct ThreadState;
  struct WarpState {
    Time floor = 0;
    bool has_threads = false;  ///< Whether any of `threads` knows anything.
    bool has_news = false;     ///< Whether they may know different things.
    std::vector<ThreadState> threads;
  };
  struct BlockState {
    std::uint64_t number = 0;
    Time start = 0;
    Time floor = 0;
    bool has_fenced = false;
    Knowledge knowledge;
    Clock seen;
    std::vector<WarpState> warps;
    boost::container::flat_map<std::uint32_t, Knowledge> barriers;
  };

  void resume(const Block& block);
  void start_era();
  ThreadState& thread(const Warp& warp, int lane);
  Snapshot snapshot(const Warp& warp, int lane);
  Clock to_clock(const Warp& warp, int lane, const Snapshot& snapshot, bool for_whole_warp) const;
  Knowledge pool(const Warp& warp, LaneMask lanes);
  void spread(const Warp& warp, LaneMask lanes, const Knowledge& knowledge);
  static void forget(WarpState& warp);

  std::deque<BlockState> blocks_;  ///< By seat.
  std::size_t seat_ = 0;
  BlockState* current_ = nullptr;
  std::vector<std::uint64_t> owners_{0};  ///< Of each era of ticks.
  Time now_ = 0;
  Time resumed_at_ = 0;
};

}  // namespace kc::cpu
