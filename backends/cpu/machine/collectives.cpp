#include "backends/cpu/machine/collectives.h"

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

LaneMask lanes_with_mask(const LaneMask* masks, LaneMask mask) {
  LaneMask lanes = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) lanes |= masks[lane] == mask ? lane_bit(lane) : 0;
  return lanes;
}

void copy_register(Warp& warp, Register to, Register from) {
  const OpInfo info{.flow = Flow::moves, .outputs = {to}, .inputs = {from}};
  const Code& code = warp.machine->code();
  Op op{.run = to.is_wide() ? code.copy_wide : code.copy_narrow};
  op.bind(info);
  warp.machine->step(op, warp);
}

void run_unwrapped(const Op& op, Warp& warp) {
  // A halt outlives this call, so it must name the real op and not the copy.
  if (op.info->is_aligned && warp.active != kAllLanes) {
    throw Halt{Halt::Reason::partial_warp, &warp, &op, warp.active};
  }
  Op direct = op;
  direct.run = op.info->inner;
  warp.machine->step(direct, warp);
}

// The groups are at different ops, with their operands in different registers.
void run_staged(Warp& warp, std::span<const Path> groups, LaneMask lanes) {
  OpInfo staged = *groups.front().at->info;
  const auto* slot = warp.machine->code().staging.begin();
  for (Register& output : staged.outputs) output.slot = *slot++;
  for (Register& input : staged.inputs) input.slot = *slot++;

  for (const Path& group : groups) {
    warp.active = group.lanes;
    for (std::size_t i = 0; i < staged.inputs.size(); ++i) {
      copy_register(warp, staged.inputs[i], group.at->info->inputs[i]);
    }
  }
  warp.active = lanes;
  Op op{.run = staged.inner};
  op.bind(staged);
  warp.machine->step(op, warp);
  for (const Path& group : groups) {
    warp.active = group.lanes;
    for (std::size_t i = 0; i < staged.outputs.size(); ++i) {
      copy_register(warp, group.at->info->outputs[i], staged.outputs[i]);
    }
  }
}

bool complete_collective(Warp& warp, const Op& op, LaneMask mask) {
  boost::container::static_vector<Path, kWarpSize> groups;
  LaneMask lanes = 0;
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::at_collective || path.at->info->inner != op.info->inner)
      continue;
    if (op.info->is_aligned && path.at != &op) continue;
    const LaneMask matching = path.lanes & lanes_with_mask(member_masks(*path.at, warp), mask);
    if (matching != 0) groups.push_back({path.at, matching, Path::State::ready});
    lanes |= matching;
  }
  if ((mask & warp.live & ~lanes) != 0) return false;

  if (groups.size() == 1) {
    warp.active = lanes;
    run_unwrapped(op, warp);
  } else {
    run_staged(warp, {groups.data(), groups.size()}, lanes);
  }
  for (std::size_t i = warp.paths.size(); i-- > 0;) {
    warp.paths[i].lanes &= ~lanes;
    if (warp.paths[i].lanes == 0) warp.paths.erase(warp.paths.begin() + static_cast<int>(i));
  }
  for (const Path& group : groups) warp.park(group.at + 1, group.lanes, Path::State::ready);
  return true;
}

bool complete_one_collective(Warp& warp) {
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::at_collective) continue;
    const LaneMask* const masks = member_masks(*path.at, warp);
    for (LaneMask untried = path.lanes; untried != 0;) {
      const LaneMask mask = masks[first_lane(untried)];
      if (complete_collective(warp, *path.at, mask)) return true;
      untried &= ~lanes_with_mask(masks, mask);
    }
  }
  return false;
}

}  // namespace

const Op* meet_members(const Op& op, Warp& warp) {
  if (op.info->is_for_all_lanes && warp.active == kAllLanes) [[likely]] {
    run_unwrapped(op, warp);
    return &op + 1;
  }
  const LaneMask* const masks = member_masks(op, warp);
  LaneMask outside = 0;
  bool all_here = true;
  for (LaneMask rest = warp.active; rest != 0;) {
    const LaneMask mask = masks[first_lane(rest)];
    const LaneMask group = rest & lanes_with_mask(masks, mask);
    outside |= group & ~mask;
    all_here &= (mask & warp.live & ~group) == 0;
    rest &= ~group;
  }
  if (outside != 0) warp.machine->notify<&Observer::on_outside_mask>(warp, op, outside);
  if (!all_here) {
    warp.park(&op, warp.active, Path::State::at_collective);
    return nullptr;
  }
  run_unwrapped(op, warp);
  return &op + 1;
}

bool complete_collectives(Warp& warp) {
  bool any = false;
  while (complete_one_collective(warp)) any = true;
  return any;
}

const Op* warp_barrier(const Op& op, Warp& warp) {
  if (op.info->is_for_all_lanes && warp.active == kAllLanes) [[likely]] {
    warp.machine->notify<&Observer::on_warp_barrier>(warp, kAllLanes);
    return &op + 1;
  }
  const LaneMask* const masks = member_masks(op, warp);
  for (LaneMask rest = warp.active; rest != 0;) {
    const LaneMask mask = masks[first_lane(rest)];
    const LaneMask group = rest & lanes_with_mask(masks, mask);
    warp.machine->notify<&Observer::on_warp_barrier>(warp,
                                                     group | (mask & warp.present & ~warp.live));
    rest &= ~group;
  }
  return &op + 1;
}

}  // namespace kc::cpu
