#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>

#include "backends/cpu/machine/lanes.h"
#include "backends/cpu/machine/op.h"

namespace kc::cpu {

class Machine;
struct Block;

/// Lanes of a warp that are at the same op, and not running.
struct Path {
  enum class State : std::uint8_t { ready, yielded, at_collective, at_barrier };

  const Op* at;
  LaneMask lanes;
  State state;
};

struct alignas(64) Warp {
  std::byte* registers = nullptr;
  Warp* follower = nullptr;  ///< The next warp of its gang.
  const Op* next = nullptr;  ///< Where its active lanes are, once its gang has parted.
  LaneMask active = 0;
  /// Observers see each op of this warp before it runs.
  bool is_watched = false;
  /// It has done something that it can do only so often, which renews the instruction budget.
  bool has_progressed = false;
  /// It has stopped before a release, to let others see its earlier ones first.
  bool is_pausing = false;
  std::uint32_t device_releases = 0;
  /// The earliest ready path. The running lanes stop when they get there, or past it.
  const Op* rejoin = nullptr;
  std::uint64_t work = 0;          ///< The cost of what it has executed.
  std::uint64_t deadline = 0;      ///< At this much work, it yields at the end of a loop.
  const Op* end = nullptr;         ///< Of the code.
  std::uint64_t counted_work = 0;  ///< What the machine's total has of `work`.
  std::uint32_t polls = 0;  ///< Accesses since it last yielded that may be waiting for a flag.

  bool polls_global_memory = false;  ///< Since then, too.
  std::uint32_t turns_waited = 0;    ///< At an `activemask`, for lanes that are behind.

  Machine* machine = nullptr;
  Block* block = nullptr;
  int index = 0;         ///< In its block.
  LaneMask present = 0;  ///< Fewer than all in the last warp of some blocks.
  LaneMask live = 0;
  const Op* loop_start = nullptr;  ///< Of the outermost loop that it went round in this turn.
  const Op* loop_end = nullptr;
  std::optional<std::uint32_t> call_site;  ///< Of the latest call from one of the user's lines.
  boost::container::static_vector<Path, kWarpSize> paths;

  template <class T>
  T* lanes(std::uint32_t slot) const {
    return reinterpret_cast<T*>(registers + slot);
  }
  std::uint64_t value(Register source, int lane) const {
    return source.is_wide() ? lanes<std::uint64_t>(source.slot)[lane]
                            : lanes<std::uint32_t>(source.slot)[lane];
  }
  /// The user's line, which inside a library function is that of the call.
  std::uint32_t site_of(const Op& op) const {
    return op.info->in_library && call_site ? *call_site : op.info->site;
  }
  int thread(int lane) const { return index * kWarpSize + lane; }

  void park(const Op* at, LaneMask parked, Path::State state);
  /// Parks lanes that take the jump `from` to `to`.
  void park_jump(const Op& from, const Op* to, LaneMask parked);
  /// Makes the earliest ready path the active lanes, and returns its op; null if there is none.
  const Op* resume();
  const Op* resume_earliest();
  /// Makes every path that is in `state` ready, `advance` ops further on.
  void wake(Path::State state, int advance);
  bool has_path(Path::State state) const;

  /// Takes all active lanes along the jump `from` to `to`.
  const Op* jump(const Op& from, const Op* to) {
    work += from.cost;
    if (to < rejoin && to > &from) [[likely]] {
      return to;
    }
    if (to < rejoin && work < deadline) {
      note_loop(from, to);
      return to;
    }
    return leave_for(from, to);
  }
  /// Likewise, for a jump that takes `lanes` to `to` and the other active lanes to `other`.
  const Op* diverge(const Op& from, const Op* to, LaneMask lanes, const Op* other);
  /// For a jump that meets another path, passes one, or ends the turn.
  const Op* leave_for(const Op& from, const Op* to);

  /// Counts what a check has cost. The turn grows by as much, so that the screen, whose checks cost
  /// less, has the same schedule.
  void charge(std::uint64_t cost) {
    work += cost;
    if (deadline != 0) deadline += cost;
  }

  void note_loop(const Op& from, const Op* to) {
    if (loop_end != nullptr && &from <= loop_end) return;
    loop_start = to;
    loop_end = &from;
  }
  /// A warp that keeps looking at memory gives way soon, since only others can change it.
  void note_poll(Space space) {
    polls_global_memory |= space == Space::global;
    if (++polls >= kPollsPerTurn) deadline = 0;
  }
  void start_turn() {
    deadline = work + kWorkPerTurn;
    polls = 0;
    polls_global_memory = false;
    loop_end = nullptr;
  }

  /// Roughly what switching paths takes, in units of a simple op.
  static constexpr std::uint64_t kSwitchCost = 6;
  static constexpr std::uint32_t kPollsPerTurn = 16;
  static constexpr std::uint64_t kWorkPerTurn = 1 << 20;
};

inline void Warp::park(const Op* at, LaneMask parked, Path::State state) {
  for (Path& path : paths) {
    if (path.at == at && path.state == state) {
      path.lanes |= parked;
      return;
    }
  }
  paths.push_back({at, parked, state});
}

inline const Op* Warp::diverge(const Op& from, const Op* to, LaneMask lanes, const Op* other) {
  work += from.cost;
  const Op* const earlier = std::min(to, other);
  const Op* const later = std::max(to, other);
  if (earlier >= rejoin || later <= &from || to == other || work >= deadline) [[unlikely]] {
    park_jump(from, to, lanes);
    park_jump(from, other, active & ~lanes);
    return nullptr;
  }
  // What parking both and resuming would come to.
  const LaneMask running = earlier == to ? lanes : active & ~lanes;
  if (earlier <= &from) note_loop(from, earlier);
  park(later, active & ~running, Path::State::ready);
  active = running;
  rejoin = std::min(rejoin, later);
  work += kSwitchCost;
  return earlier;
}

inline const Op* Warp::leave_for(const Op& from, const Op* to) {
  if (to != rejoin || to <= &from || paths.size() != 1) {
    park_jump(from, to, active);
    return resume();
  }
  const LaneMask joining = active;
  resume();
  active |= joining;
  return to;
}

inline const Op* Warp::resume() {
  if (paths.size() != 1) return resume_earliest();
  // Not a copy, whose one wide load would wait for the narrow stores that parked the path.
  const Path& only = paths.front();
  if (only.state != Path::State::ready) return nullptr;
  const Op* const at = only.at;
  active = only.lanes;
  paths.clear();
  rejoin = end;
  work += kSwitchCost;
  return at;
}

inline void Warp::wake(Path::State state, int advance) {
  for (Path& path : paths) {
    if (path.state == state) path = {path.at + advance, path.lanes, Path::State::ready};
  }
}

inline bool Warp::has_path(Path::State state) const {
  return std::ranges::find(paths, state, &Path::state) != paths.end();
}

}  // namespace kc::cpu
