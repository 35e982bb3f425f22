#include "backends/cpu/checks/convergence.h"

#include <fmt/core.h>

#include "backends/cpu/machine/collectives.h"

namespace kc::cpu {

void ConvergenceCheck::on_barrier(Block& block, std::uint32_t barrier) {
  const LaneMask waiting = block.barriers[barrier].waiting;
  if (waiting == 0) return;
  const Warp& first_warp = block.warps[first_lane(waiting)];
  const Waiter first{&first_warp, &first_warp.paths.front()};
  for (const int index : EachLane(waiting)) {
    for (const Path& path : block.warps[index].paths) {
      if (path.at != first.path->at &&
          (path.at->info->is_aligned || first.path->at->info->is_aligned)) {
        return report_different_barriers(first, {&block.warps[index], &path});
      }
    }
  }
  // CUDA stops waiting for a thread that has exited. OpenCL requires every work-item.
  if (names_.invocation().program.language != Language::opencl_c) return;
  for (const Warp& warp : block.warps) {
    if (warp.live != warp.present) return report_early_exit(first, warp);
  }
}

void ConvergenceCheck::report_different_barriers(const Waiter& first, const Waiter& other) {
  report_.add({FindingKind::barrier_divergence, site_of(first), site_of(other)}, 1, [&] {
    return fmt::format(
        "the threads of {} wait at different barriers\n  {} at {}\n  {} at {}\n"
        "  all must reach the same barrier: move it out of the code that only some of them run",
        names_.block(first.warp->block->number), thread(first), names_.place(site_of(first)),
        thread(other), names_.place(site_of(other)));
  });
}

void ConvergenceCheck::report_early_exit(const Waiter& first, const Warp& leaver) {
  report_.add({FindingKind::barrier_divergence, site_of(first)}, 1, [&] {
    return fmt::format(
        "{} of {} waits at this barrier, which {} has finished without reaching\n"
        "  in OpenCL every work-item of a group must reach it: guard the work, not the barrier",
        thread(first), names_.block(first.warp->block->number),
        names_.thread(leaver.thread(first_lane(leaver.present & ~leaver.live))));
  });
}

void ConvergenceCheck::on_outside_mask(Warp& warp, const Op& op, LaneMask lanes) {
  report_.add({FindingKind::warp_sync, warp.site_of(op)}, std::popcount(lanes), [&] {
    const int lane = first_lane(lanes);
    return fmt::format(
        "{} is lane {}, which its own mask {:#010x} leaves out\n"
        "  the mask must name every lane that executes the call with it",
        names_.thread(warp, lane), lane, member_masks(op, warp)[lane]);
  });
}

void ConvergenceCheck::report_stuck_collective(const Waiter& waiter) {
  const Warp& warp = *waiter.warp;
  const LaneMask* const masks = member_masks(*waiter.path->at, warp);
  const LaneMask mask = masks[first_lane(waiter.path->lanes)];
  LaneMask missing = mask & warp.live;
  for (const int lane : EachLane(waiter.path->lanes))
    missing &= masks[lane] == mask ? ~lane_bit(lane) : kAllLanes;
  const Waiter other{&warp, &*std::ranges::find_if(warp.paths, [&](const Path& path) {
                       return (path.lanes & missing) != 0;
                     })};

  report_.add({FindingKind::warp_sync, site_of(waiter), site_of(other)}, 1, [&] {
    return fmt::format(
        "{} waits for {} of its mask {:#010x}, for ever\n  {} {}\n"
        "  every lane that a mask names must make the same call with the same mask",
        names_.thread(warp, first_lane(waiter.path->lanes)), Names::lanes(missing), mask,
        Names::lanes(missing & other.path->lanes),
        other.path == waiter.path ? "made this call with another mask"
                                  : "went to wait at " + names_.place(site_of(other)));
  });
}

void ConvergenceCheck::on_halt(const Halt& halt) {
  if (halt.reason != Halt::Reason::deadlock) return;
  const Waiter first{halt.warp, &halt.warp->paths.front()};
  std::optional<Waiter> elsewhere;
  for (const Warp& warp : halt.warp->block->warps) {
    for (const Path& path : warp.paths) {
      if (path.state == Path::State::at_collective) return report_stuck_collective({&warp, &path});
      if (!elsewhere && path.at != first.path->at) elsewhere = {&warp, &path};
    }
  }
  const Waiter other = elsewhere.value_or(first);
  report_.add({FindingKind::hang, site_of(first), site_of(other)}, 1, [&] {
    return fmt::format(
        "{} is deadlocked: its threads wait at barriers that cannot complete\n  {} at {}\n  {} at "
        "{}\n"
        "  check each barrier's number and thread count",
        names_.block(halt.warp->block->number), thread(first), names_.place(site_of(first)),
        thread(other), names_.place(site_of(other)));
  });
}

}  // namespace kc::cpu
