#include "backends/cpu/checks/definedness/flows.h"

#include <cstring>

#include "backends/cpu/machine/collectives.h"

namespace kc::cpu {
namespace {

using Bits = std::uint64_t;
constexpr Bits kAll = ~Bits{0};
constexpr std::size_t kMaxInputs = 4;

struct Input {
  Bits value = 0;
  Bits undefined = 0;

  bool is_zero() const { return (value | undefined) == 0; }
};
using Inputs = std::array<Input, kMaxInputs>;

Input input_of(const Warp& warp, Register source, int lane, const RegisterShadow& shadow) {
  return {warp.value(source, lane) & low_bits(source.bits), shadow.bits(source, lane)};
}

// A carry takes an undefined bit into every higher one.
constexpr Bits and_above(Bits bits) { return bits | (0 - bits); }

Bits undefined_result(Flow flow, const Inputs& inputs) {
  const auto& [a, b, c, d] = inputs;
  const Bits any = a.undefined | b.undefined | c.undefined | d.undefined;
  switch (flow) {
    case Flow::halves:
      return ((any & 0xFFFF) != 0 ? 0xFFFF : 0) | ((any & 0xFFFF0000) != 0 ? 0xFFFF0000 : 0);
    case Flow::pairs:
      return (a.undefined != 0 ? 0xFFFF0000 : 0) | (b.undefined != 0 ? 0xFFFF : 0);
    case Flow::bitwise:
      return any;
    case Flow::bitwise_and:
      return any & (a.value | a.undefined) & (b.value | b.undefined);
    case Flow::bitwise_or:
      return any & (~a.value | a.undefined) & (~b.value | b.undefined);
    case Flow::adds:
      return and_above(any);
    case Flow::multiplies:
      return and_above(a.is_zero() || b.is_zero() ? c.undefined : any);
    case Flow::equality:
      return any != 0 && ((a.value ^ b.value) & ~any) == 0 ? kAll : 0;
    case Flow::selects:
      if (c.undefined != 0) return a.undefined | b.undefined | (a.value ^ b.value);
      return c.value != 0 ? a.undefined : b.undefined;
    case Flow::mixes:
    case Flow::moves:
    case Flow::moves_two:
      break;
  }
  return any != 0 ? kAll : 0;
}

// Runs the op itself on the undefined bits of its first `moved` inputs.
PerLane<Bits> move_bits(const Warp& warp, const Op& op, std::size_t moved, LaneMask dirty,
                        const RegisterShadow& shadow) {
  std::array<PerLane<Bits>, 1 + kMaxInputs> registers{};
  Warp scratch{.registers = reinterpret_cast<std::byte*>(registers.data()), .active = kAllLanes};
  Op copy = op;
  for (std::uint32_t i = 0; i < registers.size(); ++i) copy.slots[i] = i * sizeof registers[0];

  LaneMask lost = 0;  // Where what steers the move is undefined.
  for (std::size_t i = 0; i < op.info->inputs.size(); ++i) {
    const Register source = op.info->inputs[i];
    if (i >= moved) lost |= shadow.undefined_lanes(source, dirty);
    for (const int lane : EachLane(dirty)) {
      const Bits bits = i < moved ? shadow.bits(source, lane) : warp.value(source, lane);
      const std::size_t size = source.is_wide() ? 8 : 4;
      std::memcpy(scratch.registers + copy.slots[1 + i] + lane * size, &bits, size);
    }
  }
  op.run(copy, scratch);
  PerLane<Bits> result{};
  for (const int lane : EachLane(dirty)) {
    const std::size_t size = op.info->outputs[0].is_wide() ? 8 : 4;
    std::memcpy(&result[lane], scratch.registers + lane * size, size);
    if (has_lane(lost, lane)) result[lane] = kAll;
  }
  return result;
}

}  // namespace

Origin first_origin(const Op& op, int lane, const RegisterShadow& shadow) {
  for (const Register source : op.info->inputs) {
    if (shadow.bits(source, lane) != 0) return shadow.origin(source, lane);
  }
  return 0;
}

void propagate_per_lane(const Warp& warp, const Op& op, LaneMask dirty, RegisterShadow& shadow) {
  const OpInfo& info = *op.info;
  const bool moves = info.flow == Flow::moves || info.flow == Flow::moves_two;
  const PerLane<Bits> moved =
      moves ? move_bits(warp, op, info.flow == Flow::moves ? 1 : 2, dirty, shadow)
            : PerLane<Bits>{};
  for (const int lane : EachLane(dirty)) {
    Inputs inputs;
    for (std::size_t i = 0; !moves && i < info.inputs.size(); ++i)
      inputs[i] = input_of(warp, info.inputs[i], lane, shadow);
    const bool took_second =
        info.flow == Flow::selects && inputs[2].is_zero() && inputs[1].undefined != 0;
    shadow.set(info.outputs[0], lane, moves ? moved[lane] : undefined_result(info.flow, inputs),
               took_second ? shadow.origin(info.inputs[1], lane) : first_origin(op, lane, shadow));
  }
  shadow.define(info.outputs[0], warp.active & ~dirty);
}

void propagate_shuffle(const Warp& warp, const Op& op, RegisterShadow& shadow, Origins& origins) {
  const Register value = op.info->inputs[0];
  const Register source = op.info->inputs[1];
  // The output may be the same register as an input.
  std::array<std::pair<Bits, Origin>, kWarpSize> results{};
  for (const int lane : EachLane(warp.active)) {
    const int from = static_cast<int>(warp.value(source, lane) % kWarpSize);
    if (shadow.bits(source, lane) != 0) {
      results[lane] = {kAll, shadow.origin(source, lane)};
    } else if (!has_lane(member_masks(op, warp)[lane] & warp.active, from)) {
      // A lane that is outside its own mask has been reported for that.
      if (!has_lane(member_masks(op, warp)[lane], lane)) continue;
      results[lane] = {kAll, origins.from_thread(Origins::Cause::absent_lane, warp, op, lane)};
    } else if (const Bits bits = shadow.bits(value, from); bits != 0) {
      results[lane] = {bits, shadow.origin(value, from)};
    }
  }
  for (const int lane : EachLane(warp.active)) {
    shadow.set(op.info->outputs[0], lane, results[lane].first, results[lane].second);
  }
}

void propagate_across_lanes(const Warp& warp, const Op& op, RegisterShadow& shadow) {
  const Register value = op.info->inputs[0];
  const LaneMask undefined = shadow.undefined_lanes(value, warp.active);
  const Origin origin = undefined != 0 ? shadow.origin(value, first_lane(undefined)) : 0;
  for (const int lane : EachLane(warp.active)) {
    const LaneMask seen = undefined & member_masks(op, warp)[lane];
    shadow.set(op.info->outputs[0], lane, op.info->role == Role::ballot || seen == 0 ? seen : kAll,
               origin);
  }
}

std::uint64_t undefined_after_atomic(const Warp& warp, const Op& op, int lane,
                                     const RegisterShadow& shadow, std::uint64_t old_value,
                                     std::uint64_t old_undefined) {
  const Input old{old_value, old_undefined};
  const Input operand = input_of(warp, op.info->inputs[1], lane, shadow);
  if (op.info->flow == Flow::moves) return operand.undefined;
  if (op.info->flow != Flow::selects) return undefined_result(op.info->flow, {old, operand});
  const Input matches{old.value == operand.value ? 1U : 0U,
                      undefined_result(Flow::equality, {old, operand})};
  return undefined_result(Flow::selects,
                          {input_of(warp, op.info->inputs[2], lane, shadow), old, matches});
}

}  // namespace kc::cpu
