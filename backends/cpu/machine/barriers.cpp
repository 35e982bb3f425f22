#include "backends/cpu/machine/barriers.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

std::uint32_t input_of(const Warp& warp, const Path& path, int input) {
  const std::uint32_t slot = path.at->slots[path.at->info->outputs.size() + input];
  return warp.lanes<std::uint32_t>(slot)[first_lane(path.lanes)];
}

template <class Visit>
void for_each_voter(Block& block, LaneMask warps, Visit visit) {
  for (const int index : EachLane(warps)) {
    Warp& warp = block.warps[index];
    for (const Path& path : warp.paths) {
      if (path.at->info->outputs.empty()) continue;
      for (const int lane : EachLane(path.lanes)) visit(warp, *path.at, lane);
    }
  }
}

void count_votes(Block& block, LaneMask warps) {
  std::uint32_t votes = 0;
  for_each_voter(block, warps, [&](const Warp& warp, const Op& op, int lane) {
    votes += warp.value(op.info->inputs[2], lane) != 0 ? 1 : 0;
  });
  for_each_voter(block, warps, [&](const Warp& warp, const Op& op, int lane) {
    warp.lanes<std::uint32_t>(op.slots[0])[lane] = votes;
  });
}

void release_if_complete(Block& block, std::uint32_t number) {
  Barrier& barrier = block.barriers[number];
  if (barrier.arrivals < barrier.expected && (block.live_warps & ~barrier.arrived) != 0) {
    return;
  }
  block.warps.front().machine->notify<&Observer::on_barrier>(block, number);
  if (barrier.has_voters) count_votes(block, barrier.waiting);
  for (const int index : EachLane(barrier.waiting)) {
    block.warps[index].wake(Path::State::at_barrier, 1);
  }
  barrier = {};
}

}  // namespace

const Op* wait_at_barrier(const Op& op, Warp& warp) {
  warp.park(&op, warp.active, Path::State::at_barrier);
  return nullptr;
}

bool complete_arrival(Warp& warp) {
  if (warp.paths.empty() || warp.paths.front().state != Path::State::at_barrier) return false;
  const Path& first = warp.paths.front();
  const std::uint32_t number = input_of(warp, first, 0);
  bool has_voters = false;
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::at_barrier) return false;
    if (&path != &first && input_of(warp, path, 0) != number) return false;
    has_voters |= !path.at->info->outputs.empty();
  }
  const std::uint32_t threads = input_of(warp, first, 1);
  if (number >= kBarrierCount || threads % kWarpSize != 0) {
    throw Halt{Halt::Reason::invalid, &warp, first.at, first.lanes,
               fmt::format("names barrier {} with {} threads, but barriers are numbered 0 to {} "
                           "and count whole warps",
                           number, threads, kBarrierCount - 1)};
  }

  Barrier& barrier = warp.block->barriers[number];
  const auto warps = static_cast<int>(warp.block->warps.size());
  const int expected = threads == 0 ? warps : static_cast<int>(threads / kWarpSize);
  if (expected > warps || (barrier.arrivals != 0 && expected != barrier.expected)) {
    const bool is_too_many = expected > warps;
    throw Halt{
        Halt::Reason::invalid, &warp, first.at, first.lanes,
        fmt::format("expects {} threads at barrier {}, but {} {}",
                    std::int64_t{expected} * kWarpSize, number,
                    is_too_many ? "the block's warps hold" : "the warps already there expect",
                    (is_too_many ? warps : barrier.expected) * kWarpSize)};
  }
  barrier.arrived |= lane_bit(warp.index);
  barrier.has_voters |= has_voters;
  ++barrier.arrivals;
  barrier.expected = expected;
  const bool goes_on = first.at->info->only_arrives;
  if (goes_on) {
    warp.machine->notify<&Observer::on_barrier_arrival>(warp, number);
    warp.wake(Path::State::at_barrier, 1);
  } else {
    barrier.waiting |= lane_bit(warp.index);
  }
  release_if_complete(*warp.block, number);
  return goes_on;
}

void retire(Warp& warp) {
  Block& block = *warp.block;
  block.live_warps &= ~lane_bit(warp.index);
  if (block.live_warps == 0) return;
  // A barrier that this completes has every warp that is left, and so the first one.
  const Warp& other = block.warps[first_lane(block.live_warps)];
  if (other.paths.empty() || other.paths.front().state != Path::State::at_barrier) return;
  const std::uint32_t number = input_of(other, other.paths.front(), 0);
  if (number < kBarrierCount && block.barriers[number].arrived != 0) {
    release_if_complete(block, number);
  }
}

}  // namespace kc::cpu
