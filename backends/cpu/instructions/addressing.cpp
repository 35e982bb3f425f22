#include "backends/cpu/instructions/addressing.h"

namespace kc::cpu {
namespace {

// Roughly what this slow path takes, in units of a simple op.
constexpr std::uint64_t kStrayCost = 64;

bool may_write(Warp& warp, Array& array) {
  if (!array.is_writable && array.space == Space::global) warp.machine->make_writable(array);
  return array.is_writable;
}

}  // namespace

LaneMask reject_strays(const Op& op, Warp& warp, const std::byte* addresses, LaneMask lanes) {
  StrayAccess stray{.op = &op, .lanes = 0};
  for (const int lane : EachLane(lanes)) {
    const Target target = target_of(op, warp, addresses, lane);
    if (target.holds(op.size)) {
      if (target.address % op.size != 0) {
        throw Halt{.reason = Halt::Reason::misaligned,
                   .warp = &warp,
                   .op = &op,
                   .lanes = lane_bit(lane),
                   .stray = {&op, lane_bit(lane), target.space, target.address, target.array}};
      }
      if (op.info->role == Role::load || may_write(warp, *target.array)) continue;
    }
    if (stray.lanes == 0) stray = {&op, 0, target.space, target.address, target.array};
    stray.lanes |= lane_bit(lane);
  }
  warp.work += kStrayCost;
  if (stray.lanes != 0) warp.machine->notify<&Observer::on_stray_access>(warp, stray);
  return stray.lanes;
}

}  // namespace kc::cpu
