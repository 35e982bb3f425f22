#include "backends/cpu/instructions/addressing.h"

#include "backends/cpu/machine/gang.h"

namespace kc::cpu {
namespace {

// Roughly what this slow path takes, in units of a simple op.
constexpr std::uint64_t kStrayCost = 64;

bool may_write(Warp& warp, Array& array) {
  if (!array.is_writable && array.space == Space::global)
    warp.machine->memory().make_writable(array);
  return array.is_writable;
}

// Returns the lanes that are astray.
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

void give_zeros(const Op& op, Warp& warp, LaneMask lanes) {
  for (const Register output : op.info->outputs) {
    for (const int lane : EachLane(lanes)) {
      if (output.is_wide()) {
        warp.lanes<std::uint64_t>(output.slot)[lane] = 0;
      } else {
        warp.lanes<std::uint32_t>(output.slot)[lane] = 0;
      }
    }
  }
}

}  // namespace

void access_in_parts(const Op& op, Warp& lead, Locator locate, Performer perform) {
  for (Warp& warp : EachWarp(lead)) {
    const std::byte* const addresses = warp.registers + op.info->inputs[0].slot;
    LaneMask strays = 0;
    for (LaneMask pending = warp.active; pending != 0;) {
      const Reach reach =
          reach_of(op, warp, addresses, first_lane(pending), op.info->role != Role::load);
      Access access{};
      if (reach.array != nullptr) locate(op, reach, warp, addresses, pending, access);
      if (has_lane(access.lanes, first_lane(pending))) {
        perform(op, warp, {&access, 1});
        pending &= ~access.lanes;
      } else {
        strays |= reject_strays(op, warp, addresses, pending);
        pending &= ~strays;
      }
    }
    give_zeros(op, warp, strays);
  }
}

}  // namespace kc::cpu
