// The part of Machine that decides who runs next.

#include "backends/cpu/machine/barriers.h"
#include "backends/cpu/machine/collectives.h"
#include "backends/cpu/machine/machine.h"
#include "framework/core/float_environment.h"

namespace kc::cpu {
namespace {

constexpr std::uint64_t kRoundsPerHandOver = 3;

}  // namespace

void Machine::run() {
  const DefaultFloatEnvironment environment;
  try {
    run_grid();
  } catch (const Halt& halt) {
    notify<&Observer::on_halt>(halt);
    return;
  } catch (const Cancelled&) {
    return;  // The observers would take what is left undone for a bug.
  }
  notify<&Observer::on_completion>();
}

// Blocks run one after another, until one seems to wait for a block that has not started.
void Machine::run_grid() {
  std::vector<Block*> resident;
  std::size_t wanted = 1;
  for (;;) {
    while (resident.size() < std::min(wanted, max_resident_)) {
      const std::optional<std::uint64_t> number = schedule_.next_block();
      if (!number) break;
      resident.push_back(&start_block(*number));
    }
    if (resident.empty()) return;

    Round round;
    const std::size_t finished = std::erase_if(resident, [&](Block* block) {
      if (!run_block(*block, round)) return false;
      notify<&Observer::on_block_end>(*block);
      vacant_.push_back(block);
      return true;
    });
    // While a lock changes hands, more blocks would only queue for it.
    const bool is_moving = ++rounds_since_change_ <= kRoundsPerHandOver && round.pauses;
    const bool is_stuck = finished == 0 && round.polls_global_memory && !is_moving;
    if (is_stuck) schedule_.keep_blocks_near_order();
    // A block that signals twice needs another to be there in between.
    wanted = is_stuck ? 2 * resident.size() : round.releases_again ? 2 : 1;
  }
}

Block& Machine::start_block(std::uint64_t number) {
  if (vacant_.empty()) vacant_.push_back(&blocks_.emplace_back(*this, blocks_.size()));
  Block& block = *vacant_.back();
  vacant_.pop_back();
  block.start(number);
  notify<&Observer::on_block_start>(block);
  return block;
}

bool Machine::run_solo(std::uint64_t block_number) {
  Block& block = start_block(block_number);
  bool is_in_order = true;
  if (solo_.is_in_lockstep) {
    is_in_order = run_in_lockstep(block);
  } else {
    for (Round round; !run_block(block, round);) {
      if (round.polls_global_memory) return false;
    }
  }
  notify<&Observer::on_block_end>(block);
  vacant_.push_back(&block);
  return is_in_order;
}

bool Machine::run_block(Block& block, Round& round) {
  while (block.live_warps != 0) {
    bool any_ran = false;
    bool gives_way = false;
    for (const std::uint8_t index : schedule_.warps()) {
      Warp& warp = block.warps[index];
      if (!run_warp(warp)) continue;
      any_ran = true;
      check_progress(warp);
      if (std::exchange(warp.is_pausing, false)) {
        gives_way = round.pauses = true;
        round.releases_again |= warp.device_releases > 1;
        continue;
      }
      if (!warp.has_path(Path::State::yielded)) continue;
      gives_way = true;
      round.polls_global_memory |= warp.deadline == 0 && warp.polls_global_memory;
      warp.wake(Path::State::yielded, 0);
      warp.start_turn();
    }
    if (gives_way) return false;
    if (!any_ran) throw Halt{Halt::Reason::deadlock, &block.warps[first_lane(block.live_warps)]};
  }
  return true;
}

// Runs until every lane waits, has yielded or has exited. False if none could run.
bool Machine::run_warp(Warp& warp) {
  const Op* op = warp.resume();
  if (op == nullptr) return false;

  do {
    do {
      op = step(*op, warp);
    } while (op != nullptr);
    op = go_on(warp);
  } while (op != nullptr);
  set_aside(warp);
  return true;
}

const Op* Machine::go_on(Warp& warp) {
  if (warp.paths.empty() || warp.is_pausing) return nullptr;
  if (const Op* const op = warp.resume()) return op;
  const bool has_woken = warp.has_path(Path::State::at_collective) ? complete_collectives(warp)
                                                                   : complete_arrival(warp);
  return has_woken ? warp.resume() : nullptr;
}

void Machine::set_aside(Warp& warp) {
  work_ += warp.work - warp.counted_work;
  warp.counted_work = warp.work;
  if (std::exchange(warp.has_progressed, false)) work_at_last_progress_ = work_;
  if (warp.live == 0) retire(warp);
}

void Machine::check_progress(const Warp& warp) {
  if (setup_.options.stop.stop_requested() ||
      (solo_.is_abandoned != nullptr && *solo_.is_abandoned))
    throw Cancelled{};
  // Waiting for a warp that is in mid-loop makes the report name the loop.
  if (work_ - work_at_last_progress_ > setup_.options.instruction_budget &&
      warp.has_path(Path::State::yielded)) {
    throw Halt{Halt::Reason::out_of_budget, &warp};
  }
  if (!setup_.options.timeout || work_ - work_at_last_clock_check_ < Warp::kWorkPerTurn) return;
  work_at_last_clock_check_ = work_;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - setup_.started;
  if (setup_.seconds_spent + elapsed.count() > *setup_.options.timeout)
    throw Halt{Halt::Reason::out_of_time, &warp};
}

}  // namespace kc::cpu
