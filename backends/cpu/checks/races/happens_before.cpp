#include "backends/cpu/checks/races/happens_before.h"

#include <kernelcheck/error.h>

#include <algorithm>

namespace kc::cpu {
namespace {

constexpr int kForBlock = static_cast<int>(Scope::block);
constexpr int kForDevice = static_cast<int>(Scope::device);

// For each lane of the warp, the time before which its accesses are known.
using LaneTimes = std::array<Time, kWarpSize>;

}  // namespace

/// What a thread knew at a fence. Most are never released, so it becomes a clock only on demand.
struct HappensBefore::Snapshot {
  Time time = 0;  ///< Zero if there was no fence.
  Time block_floor = 0;
  Time warp_floor = 0;
  Clock of_block;
  Clock of_thread;
  std::shared_ptr<const LaneTimes> lanes;
};

struct HappensBefore::ThreadState {
  Knowledge knowledge;
  std::shared_ptr<const LaneTimes> lanes;
  std::array<Snapshot, kScopes> fences;
};

HappensBefore::HappensBefore() = default;
HappensBefore::~HappensBefore() = default;

void HappensBefore::Knowledge::join(const Knowledge& other) {
  acquired.join(other.acquired);
  for (int scope = 0; scope < kScopes; ++scope) {
    released[scope].join(other.released[scope]);
    observed[scope].join(other.observed[scope]);
  }
}

void HappensBefore::start_era() {
  now_ = owners_.size() * kTicksPerEra;
  if (now_ >= kMaxTime) throw Error("the launch synchronises too often for cpu to check for races");
  owners_.push_back(current_->number);
}

void HappensBefore::tick() {
  if (++now_ % kTicksPerEra == 0) start_era();
}

void HappensBefore::resume(const Block& block) {
  seat_ = block.seat;
  current_ = &blocks_[seat_];
  start_era();
  resumed_at_ = now_;
}

void HappensBefore::forget(WarpState& warp) {
  if (warp.has_threads) std::ranges::fill(warp.threads, ThreadState{});
  warp.has_threads = warp.has_news = false;
}

void HappensBefore::start_block(const Block& block) {
  if (block.seat == blocks_.size()) blocks_.emplace_back().warps.resize(block.warps.size());
  BlockState& state = blocks_[block.seat];
  state.number = block.number;
  resume(block);
  state.start = state.floor = now_;
  state.has_fenced = false;
  state.knowledge = {};
  state.seen = {};
  state.barriers.clear();
  std::ranges::for_each(state.warps, forget);
}

HappensBefore::ThreadState& HappensBefore::thread(const Warp& warp, int lane) {
  WarpState& state = current_->warps[warp.index];
  state.threads.resize(kWarpSize);
  state.has_threads = true;
  return state.threads[lane];
}

bool HappensBefore::is_settled(const Record& record) const {
  const std::uint64_t block = block_at(record.time());
  if (block == current_->number && record.time() < current_->floor) return true;
  return current_->knowledge.acquired.unknown(block, record) == 0;
}

LaneMask HappensBefore::unordered(const Warp& warp, int lane, const Record& record) const {
  const WarpState& state = current_->warps[warp.index];
  const Time time = record.time();
  const std::uint64_t block = block_at(time);
  LaneMask lanes = record.lanes;
  if (block == current_->number) {
    if (time < current_->floor) return 0;
    if (record.warp() == warp.index) {
      if (time < state.floor) return 0;
      lanes &= ~lane_bit(lane);
      const LaneTimes* const met = state.has_threads ? state.threads[lane].lanes.get() : nullptr;
      for (const int other : EachLane(met != nullptr ? lanes : 0)) {
        if (time < (*met)[other]) lanes &= ~lane_bit(other);
      }
    }
  }
  lanes = current_->knowledge.acquired.unknown(block, {record.stamp, lanes});
  if (!state.has_threads) return lanes;
  return state.threads[lane].knowledge.acquired.unknown(block, {record.stamp, lanes});
}

bool HappensBefore::has_seen_released(const Record& record) const {
  return current_->seen.unknown(block_at(record.time()), record) == 0;
}

HappensBefore::Snapshot HappensBefore::snapshot(const Warp& warp, int lane) {
  const ThreadState& state = thread(warp, lane);
  return {now_,       floor(), floor(warp), current_->knowledge.acquired, state.knowledge.acquired,
          state.lanes};
}

Clock HappensBefore::to_clock(const Warp& warp, int lane, const Snapshot& snapshot,
                              bool for_whole_warp) const {
  if (snapshot.time == 0) return {};
  const std::uint64_t block = current_->number;
  Clock clock = snapshot.of_block;
  clock.join(snapshot.of_thread);
  if (for_whole_warp && lane != 0) return clock;

  if (snapshot.block_floor > start()) clock.add_block(block, snapshot.block_floor);
  const Time warp_floor = for_whole_warp ? snapshot.time : snapshot.warp_floor;
  if (warp_floor > snapshot.block_floor) clock.add_warp(block, warp.index, warp_floor);
  if (for_whole_warp) return clock;

  clock.add_thread(block, warp.thread(lane), snapshot.time);
  for (const int other : EachLane(snapshot.lanes ? warp.present : 0)) {
    if ((*snapshot.lanes)[other] > warp_floor)
      clock.add_thread(block, warp.thread(other), (*snapshot.lanes)[other]);
  }
  return clock;
}

HappensBefore::Knowledge HappensBefore::pool(const Warp& warp, LaneMask lanes) {
  WarpState& state = current_->warps[warp.index];
  Knowledge pooled;
  if (!state.has_threads) return pooled;
  for (const int lane : EachLane(lanes)) pooled.join(state.threads[lane].knowledge);
  for (int scope = 0; current_->has_fenced && scope < kScopes; ++scope) {
    // A fence of the whole warp takes one entry and not 32.
    bool together = lanes == warp.present;
    for (const int lane : EachLane(lanes)) {
      together &= state.threads[lane].fences[scope].time == state.threads[0].fences[scope].time;
    }
    for (const int lane : EachLane(lanes)) {
      pooled.released[scope].join(
          to_clock(warp, lane, state.threads[lane].fences[scope], together));
    }
  }
  return pooled;
}

void HappensBefore::spread(const Warp& warp, LaneMask lanes, const Knowledge& knowledge) {
  for (const int lane : EachLane(lanes)) thread(warp, lane).knowledge.join(knowledge);
}

void HappensBefore::meet_lanes(const Warp& warp, LaneMask lanes) {
  tick();
  WarpState& state = current_->warps[warp.index];
  if (state.has_news) spread(warp, lanes, pool(warp, lanes));
  if (lanes == warp.present) {
    state.floor = now_;
    state.has_news = false;
    return;
  }

  const auto times = std::make_shared<LaneTimes>();
  const LaneTimes* previous = nullptr;
  for (const int lane : EachLane(lanes)) {
    const LaneTimes* const known = thread(warp, lane).lanes.get();
    if (known == nullptr || known == std::exchange(previous, known)) continue;
    std::ranges::transform(*times, *known, times->begin(), std::ranges::max);
  }
  for (const int lane : EachLane(lanes)) {
    (*times)[lane] = now_;
    thread(warp, lane).lanes = times;
  }
}

void HappensBefore::arrive(const Warp& warp, std::uint32_t barrier) {
  tick();
  Knowledge& knowledge = current_->barriers[barrier];
  knowledge.join(pool(warp, warp.present));
  knowledge.acquired.add_warp(current_->number, warp.index, now_);
}

bool HappensBefore::complete_barrier(const Block& block, std::uint32_t barrier) {
  const LaneMask waiting = block.barriers[barrier].waiting;
  // A counted barrier that all live warps happen to be at knows nothing of those that exited.
  // Nor does it order what a warp did between arriving and exiting.
  const bool is_whole_block = waiting == block.live_warps &&
                              waiting == block.barriers[barrier].arrived &&
                              block.barriers[barrier].expected >= std::ssize(block.warps);
  if (is_whole_block) {
    for (const Warp& warp : block.warps) {
      WarpState& state = current_->warps[warp.index];
      if (state.has_threads) current_->knowledge.join(pool(warp, warp.present));
      if (state.has_threads || state.has_news) forget(state);
    }
    tick();
    current_->floor = now_;
  } else {
    for (const int index : EachLane(waiting)) arrive(block.warps[index], barrier);
    for (const int index : EachLane(waiting)) {
      spread(block.warps[index], block.warps[index].present, current_->barriers[barrier]);
    }
  }
  if (!current_->barriers.empty()) current_->barriers.erase(barrier);
  return is_whole_block;
}

void HappensBefore::fence(const Warp& warp, const Ordering& ordering) {
  tick();
  current_->has_fenced |= ordering.releases;
  current_->warps[warp.index].has_news = true;
  const int widest = static_cast<int>(ordering.scope);
  for (const int lane : EachLane(warp.active)) {
    ThreadState& state = thread(warp, lane);
    for (int scope = 0; ordering.acquires && scope <= widest; ++scope) {
      state.knowledge.acquired.join(state.knowledge.observed[scope]);
      state.knowledge.acquired.join(current_->knowledge.observed[scope]);
    }
    for (int scope = 0; ordering.releases && scope <= widest; ++scope) {
      state.fences[scope] = snapshot(warp, lane);
    }
  }
}

void HappensBefore::read(const Warp& warp, int lane, const Ordering& ordering,
                         const Channel& channel) {
  Knowledge& knowledge = thread(warp, lane).knowledge;
  current_->warps[warp.index].has_news = true;
  const auto take = [&](int scope, const Clock& clock) {
    (ordering.acquires ? knowledge.acquired : knowledge.observed[scope]).join(clock);
    current_->seen.join(clock);
  };
  const auto own = channel.for_seat.find(warp.block->seat);
  if (own != channel.for_seat.end() && own->second.number == current_->number) {
    take(kForBlock, own->second.clock);
  }
  if (ordering.scope == Scope::device) take(kForDevice, channel.for_device);
}

void HappensBefore::write(const Warp& warp, int lane, const Ordering& ordering, bool continues,
                          Channel& channel) {
  const std::pair writer(current_->number, warp.thread(lane));
  if (!continues && channel.writer != writer) channel = {};
  channel.writer = writer;

  const Clock own = ordering.releases ? to_clock(warp, lane, snapshot(warp, lane), false) : Clock();
  const auto release = [&](int scope, Clock& into) {
    const ThreadState& state = thread(warp, lane);
    into.join(own);
    into.join(current_->knowledge.released[scope]);
    into.join(state.knowledge.released[scope]);
    into.join(to_clock(warp, lane, state.fences[scope], false));
  };
  Channel::ForBlock& for_block = channel.for_seat[warp.block->seat];
  if (for_block.number != current_->number) for_block = {current_->number, {}};
  release(kForBlock, for_block.clock);
  if (ordering.scope == Scope::device) release(kForDevice, channel.for_device);
}

}  // namespace kc::cpu
