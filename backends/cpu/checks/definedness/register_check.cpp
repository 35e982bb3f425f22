#include "backends/cpu/checks/definedness/register_check.h"

#include "backends/cpu/checks/definedness/flows.h"
#include "backends/cpu/checks/definedness/matrix_flows.h"

namespace kc::cpu {
namespace {

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
constexpr std::uint64_t kCostOfWatching = 2;

LaneMask dirty_inputs(const Op& op, const RegisterShadow& registers) {
  LaneMask dirty = 0;
  for (const Register input : op.info->inputs) dirty |= registers.dirty_lanes(input);
  return dirty;
}

}  // namespace

void RegisterCheck::on_block_start(Block& block) {
  if (block.seat == seats_.size()) {
    std::vector<RegisterShadow>& warps = seats_.emplace_back();
    for (std::size_t i = 0; i < block.warps.size(); ++i) warps.emplace_back(code_);
  }
  for (RegisterShadow& warp : seats_[block.seat]) warp.clear();
}

void RegisterCheck::undefine_outputs(const Warp& warp, const Op& op, LaneMask lanes) {
  for (const Register output : op.info->outputs) {
    for (const int lane : EachLane(lanes)) {
      registers_of(warp).set(output, lane, kAllBits,
                             origins_.from_thread(Origins::Cause::unset_variable, warp, op, lane));
    }
  }
}

void RegisterCheck::require_defined(const Warp& warp, const Op& op, Register source,
                                    std::string_view use) {
  RegisterShadow& registers = registers_of(warp);
  const LaneMask lanes = registers.undefined_lanes(source, warp.active);
  if (lanes == 0) return;
  origins_.report_use(warp, op, lanes, registers.origin(source, first_lane(lanes)), use);
  registers.define(source, lanes);
}

void RegisterCheck::step_per_lane(const Warp& warp, const Op& op) {
  RegisterShadow& registers = registers_of(warp);
  const Register output = op.info->outputs[0];
  LaneMask by_zero = 0;
  for (const int lane : EachLane(op.info->role == Role::divide ? warp.active : 0)) {
    const Register divisor = op.info->inputs[1];
    const bool is_zero =
        ((warp.value(divisor, lane) & low_bits(divisor.bits)) | registers.bits(divisor, lane)) == 0;
    by_zero |= is_zero ? lane_bit(lane) : 0;
  }
  if (const LaneMask dirty = dirty_inputs(op, registers) & warp.active; dirty != 0) {
    propagate_per_lane(warp, op, dirty, registers);
  } else {
    registers.define(output, warp.active);
  }
  for (const int lane : EachLane(by_zero)) {
    registers.set(output, lane, kAllBits,
                  origins_.from_thread(Origins::Cause::division_by_zero, warp, op, lane));
  }
}

// The op is stepped once as lanes arrive, and once more, unwrapped, when all have.
void RegisterCheck::step_collective(const Warp& warp, const Op& op) {
  if (op.run != op.info->inner) {
    require_defined(warp, op, op.info->inputs.back(), "takes a mask from");
  } else if (op.info->role == Role::shuffle) {
    propagate_shuffle(warp, op, registers_of(warp), origins_);
  } else if (op.info->role != Role::warp_barrier) {
    propagate_across_lanes(warp, op, registers_of(warp));
  }
}

void RegisterCheck::on_step(Warp& warp, const Op& op) {
  RegisterShadow& registers = registers_of(warp);
  const OpInfo& info = *op.info;
  warp.charge((dirty_inputs(op, registers) & warp.active) != 0 ? kCostOfFollowing
                                                               : kCostOfWatching);
  switch (info.role) {
    case Role::compute:
    case Role::divide:
      step_per_lane(warp, op);
      break;
    case Role::undefine:
      undefine_outputs(warp, op, warp.active);
      break;
    case Role::product:
    case Role::permute:
      propagate_through_matrices(op, registers);
      break;
    case Role::shuffle:
    case Role::ballot:
    case Role::reduce:
    case Role::warp_barrier:
      step_collective(warp, op);
      break;
    case Role::load:
    case Role::store:
    case Role::atomic:
      require_defined(warp, op, info.inputs[0], "forms an address from");
      // An atomic's output may be its operand too, which is still needed.
      if (info.role == Role::atomic) break;
      for (const Register output : info.outputs) registers.define(output, warp.active);
      break;
    default:
      for (const Register input : info.inputs) require_defined(warp, op, input, "branches on");
      for (const Register output : info.outputs) registers.define(output, warp.active);
  }
  warp.is_watched = !registers.is_clean();
}

}  // namespace kc::cpu
