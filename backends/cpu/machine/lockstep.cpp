// The part of Machine that runs a block's warps in gangs.

#include "backends/cpu/machine/barriers.h"
#include "backends/cpu/machine/gang.h"
#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

void pass_barrier(Warp& warp) { warp.work += Warp::kSwitchCost; }

bool is_whole_block(Warp& lead) {
  std::size_t whole_warps = 0;
  for (const Warp& warp : EachWarp(lead)) whole_warps += warp.active == warp.present ? 1 : 0;
  return whole_warps == lead.block->warps.size();
}

}  // namespace

const Op* Machine::step_one_by_one(const Op& op, Warp& lead) {
  return step_each_warp(lead, [&](Warp& warp) {
    Warp* const follower = std::exchange(warp.follower, nullptr);
    const Op* const next = step(op, warp);
    warp.follower = follower;
    return next;
  });
}

// Runs until the gang parts, gets to `gang_limit_`, or is at a plain barrier without the rest of
// its block.
const Op* Machine::run_gang(const Op* op, Warp& lead) {
  do {
    if (op->form == Op::Form::for_gangs) [[likely]] {
      op = op->run(*op, lead);
    } else if (op->form == Op::Form::for_one_warp) {
      op = step_one_by_one(*op, lead);
    } else if (is_whole_block(lead)) {
      for (Warp& warp : EachWarp(lead)) pass_barrier(warp);
      notify<&Observer::on_barrier>(*lead.block, 0U);
      ++op;
    } else {
      break;
    }
  } while (op != nullptr && op < gang_limit_);
  return op;
}

// As with a warp's lanes, the earliest go first, so that the others wait where their paths join.
void Machine::run_team(Block& block, std::span<const std::uint8_t> team) {
  const Op* const end = block.warps.front().end;
  for (;;) {
    const Op* earliest = end;
    gang_limit_ = end;
    for (const std::uint8_t index : team) {
      const Warp& warp = block.warps[index];
      const Op* const at = warp.next;
      if (at == nullptr || (at->form == Op::Form::plain_barrier && warp.paths.empty())) continue;
      if (at != earliest) gang_limit_ = std::min(gang_limit_, std::max(at, earliest));
      earliest = std::min(earliest, at);
    }
    if (earliest == end) return;

    Warp* lead = nullptr;
    bool is_one_by_one = earliest->form == Op::Form::plain_barrier;
    for (std::size_t turn = team.size(); turn-- > 0;) {
      Warp& warp = block.warps[team[turn]];
      if (warp.next != earliest) continue;
      warp.follower = std::exchange(lead, &warp);
      is_one_by_one |= warp.is_watched;
    }
    const Op* const op =
        is_one_by_one ? step_one_by_one(*earliest, *lead) : run_gang(earliest, *lead);
    while (lead != nullptr) {
      Warp& warp = *std::exchange(lead, lead->follower);
      warp.follower = nullptr;
      if (op != nullptr) warp.next = op;
      if (warp.next == nullptr) warp.next = go_on(warp);
      if (warp.next == nullptr) set_aside(warp);
    }
  }
}

// For when each warp that has an op is at a plain barrier.
void Machine::meet_at_barrier(Block& block) {
  const Op* const op = block.warps.front().next;
  if (op != nullptr && std::ranges::all_of(block.warps, [&](const Warp& warp) {
        return warp.next == op && warp.active == warp.present;
      })) {
    notify<&Observer::on_barrier>(block, 0U);
    for (Warp& warp : block.warps) {
      pass_barrier(warp);
      ++warp.next;
    }
    return;
  }
  for (const int index : EachLane(block.live_warps)) {
    Warp& warp = block.warps[index];
    if (warp.next == nullptr) continue;
    wait_at_barrier(*std::exchange(warp.next, nullptr), warp);
    complete_arrival(warp);
    set_aside(warp);
  }
}

bool Machine::run_in_lockstep(Block& block) {
  const std::span<const std::uint8_t> turns = schedule_.warps();
  bool has_given_way = false;
  while (block.live_warps != 0) {
    bool can_run = false;
    for (const int index : EachLane(block.live_warps)) {
      Warp& warp = block.warps[index];
      if (warp.next == nullptr && warp.has_path(Path::State::yielded)) {
        check_progress(warp);
        warp.wake(Path::State::yielded, 0);
        warp.start_turn();
        has_given_way = true;
      }
      if (warp.next == nullptr) warp.next = warp.resume();
      can_run |= warp.next != nullptr;
    }
    if (!can_run) throw Halt{Halt::Reason::deadlock, &block.warps[first_lane(block.live_warps)]};
    for (std::size_t first = 0; first < turns.size(); first += kMostInGang) {
      run_team(block, turns.subspan(first, std::min(kMostInGang, turns.size() - first)));
    }
    meet_at_barrier(block);
  }
  check_progress(block.warps.front());
  return !has_given_way;
}

}  // namespace kc::cpu
