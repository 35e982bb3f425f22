#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "backends/cpu/machine/device_memory.h"
#include "backends/cpu/machine/observer.h"
#include "backends/cpu/machine/schedule.h"

namespace kc::cpu {

/// The `number`th place in `extents`, x fastest.
inline Dim3 position_in(const Dim3& extents, std::uint64_t number) {
  const auto n = static_cast<std::int64_t>(number);
  if (n < extents.x) return {n, 0, 0};
  return {n % extents.x, n / extents.x % extents.y, n / extents.x / extents.y};
}

/// Thrown when a launch is no longer wanted.
struct Cancelled {};

/// Executes the blocks of one launch, on one thread.
class Machine {
 public:
  /// Throws `Error` when one block would need too much memory.
  Machine(const Code& code, const Setup& setup, DeviceMemory& memory);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  template <class Watcher>
  void add_observer(Watcher& observer) {
    observers_.push_back(&observer);
    // The most frequent events go only to those that override them.
    if (!std::is_same_v<decltype(&Watcher::on_access), decltype(&Observer::on_access)>) {
      access_observers_.push_back(&observer);
    }
    if (!std::is_same_v<decltype(&Watcher::on_step), decltype(&Observer::on_step)>) {
      step_observers_.push_back(&observer);
    }
    if (!std::is_same_v<decltype(&Watcher::on_branch), decltype(&Observer::on_branch)>) {
      branch_observers_.push_back(&observer);
    }
  }
  /// Runs the whole grid.
  void run();

  /// For a caller that chooses the blocks itself.
  struct Solo {
    /// Warps at the same op run it together, and not each to its next barrier in turn.
    bool is_in_lockstep = false;
    /// Atomics on global memory are left for an observer to apply.
    bool defers_atomics = false;
    const std::atomic<bool>* is_abandoned = nullptr;
  };
  void set_solo(const Solo& solo) { solo_ = solo; }
  /// Runs one block to its end, in the default floating-point environment, which the caller sets.
  /// False if `run` might order its atomics otherwise: in lockstep, because a warp gave way, and
  /// else because it stopped to wait for another block. Throws `Halt` and `Cancelled`.
  bool run_solo(std::uint64_t block_number);

  const Code& code() const { return code_; }
  const Setup& setup() const { return setup_; }
  /// The lanes of `access`, in the order in which they take effect.
  EachTurn turns(const Access& access) const {
    return access.op->info->role == Role::atomic ? schedule_.turns(access.lanes)
                                                 : Schedule::in_order(access.lanes);
  }
  std::span<const std::uint8_t> warp_turns() const { return schedule_.warps(); }
  std::size_t warps_per_block() const { return setup_.warps_per_block(); }
  /// For the spaces that all blocks share.
  std::span<Array> device_arrays(Space space) const { return memory_.arrays(space); }
  const std::string& printed() const { return printed_; }

  // For handlers.

  template <auto Event, class... Arguments>
  void notify(Arguments&&... arguments) {
    for (Observer* observer : observers_) (observer->*Event)(arguments...);
  }
  void notify_accesses(Warp& lead, std::span<const Access> accesses) {
    for (Observer* observer : access_observers_) {
      if (accesses.size() == 1) {
        observer->on_access(lead, accesses.front());
      } else {
        observer->on_accesses(lead, accesses);
      }
    }
  }
  bool watches_branches() const { return !branch_observers_.empty(); }
  void notify_branch(Warp& warp, const Op& op, bool diverges);
  const Op* step(const Op& op, Warp& warp) {
    if (warp.is_watched) [[unlikely]] {
      notify_step(warp, op);
    }
    return op.run(op, warp);
  }
  /// Tells the observers of an op whose result is about to be undefined.
  void watch(Warp& warp, const Op& op) {
    const bool was_watched = warp.is_watched;
    start_watching(warp);
    if (!was_watched) notify_step(warp, op);
  }
  void start_watching(Warp& warp) {
    warp.is_watched = true;
    gang_limit_ = nullptr;  // Watched warps go one by one.
  }
  DeviceMemory& memory() const { return memory_; }
  bool defers_atomics() const { return solo_.defers_atomics; }
  void print(std::string_view text);
  void note_atomic_change() { rounds_since_change_ = 0; }

 private:
  /// Why the warps of some blocks stopped.
  struct Round {
    bool polls_global_memory = false;
    bool pauses = false;
    bool releases_again = false;
  };

  void notify_step(Warp& warp, const Op& op) {
    for (Observer* observer : step_observers_) observer->on_step(warp, op);
  }
  void run_grid();
  Block& start_block(std::uint64_t number);
  /// True if it finished.
  bool run_block(Block& block, Round& round);
  bool run_warp(Warp& warp);
  /// For a warp whose active lanes have stopped: the op of those that run next, if any can.
  const Op* go_on(Warp& warp);
  /// For a warp that cannot go on.
  void set_aside(Warp& warp);
  void check_progress(const Warp& warp);

  bool run_in_lockstep(Block& block);
  /// Runs these warps until each has stopped or is at a plain barrier.
  void run_team(Block& block, std::span<const std::uint8_t> team);
  const Op* run_gang(const Op* op, Warp& lead);
  const Op* step_one_by_one(const Op& op, Warp& lead);
  void meet_at_barrier(Block& block);

  const Code& code_;
  const Setup& setup_;
  DeviceMemory& memory_;
  Solo solo_;
  const Op* gang_limit_ = nullptr;  ///< The running gang stops here, or past it.
  Schedule schedule_;
  std::vector<Observer*> observers_;
  std::vector<Observer*> access_observers_;
  std::vector<Observer*> step_observers_;
  std::vector<Observer*> branch_observers_;
  std::string printed_;

  std::deque<Block> blocks_;
  std::vector<Block*> vacant_;
  std::size_t max_resident_ = 0;
  std::uint64_t rounds_since_change_ = 0;
  std::uint64_t work_ = 0;
  std::uint64_t work_at_last_progress_ = 0;
  std::uint64_t work_at_last_clock_check_ = 0;
};

}  // namespace kc::cpu
