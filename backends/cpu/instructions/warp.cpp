// What looks across the lanes of a warp: branches, shuffles, votes and reductions.

#include <algorithm>
#include <functional>

#include "backends/cpu/machine/collectives.h"
#include "backends/cpu/machine/machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/warp.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

const Op* branch(const Op& op, Warp& lead) {
  const std::size_t condition = op.slots[0];
  const Op* const if_true = &op + op.targets[0];
  const Op* const if_false = &op + op.targets[1];
  const bool is_watched = lead.machine->watches_branches();
  return step_each_warp(lead, [&](Warp& warp) HWY_ATTR {
    const LaneMask taken = nonzero_lanes(warp.lanes<U32>(condition)) & warp.active;
    const bool diverges = taken != 0 && taken != warp.active;
    if (is_watched) [[unlikely]] {
      warp.machine->notify_branch(warp, op, diverges);
    }
    return diverges ? warp.diverge(op, if_true, taken, if_false)
                    : warp.jump(op, taken != 0 ? if_true : if_false);
  });
}

// Wraps an integer division, since only its divisor shows that a result is undefined.
template <class T>
const Op* watch_divisor(const Op& op, Warp& lead) {
  for (Warp& warp : EachWarp(lead)) {
    const Lane<T>* const divisors = warp.lanes<Lane<T>>(op.slots[2]);
    PerLane<U32> is_zero;
    for (int lane = 0; lane < kWarpSize; ++lane) is_zero[lane] = from_lane<T>(divisors[lane]) == 0;
    if ((nonzero_lanes(is_zero.data()) & warp.active) != 0) warp.machine->watch(warp, op);
  }
  return op.info->inner(op, lead);
}

enum class Shuffle { up, down, butterfly, index };

// The lane that a shuffle reads, or -1 where that is out of range.
template <Shuffle Mode>
S32 wanted_lane(S32 lane, S32 operand, S32 limits) {
  const S32 segment = limits >> 8 & 31;
  const S32 bound = (lane & segment) | (limits & 31 & ~segment);
  const S32 b = operand & 31;
  if (Mode == Shuffle::up) return lane - b >= bound ? lane - b : -1;
  const S32 source = Mode == Shuffle::down        ? lane + b
                     : Mode == Shuffle::butterfly ? lane ^ b
                                                  : (lane & segment) | (b & ~segment);
  return source <= bound ? source : -1;
}

// The inputs are the value, the lane to read and the member mask.
const Op* shuffle(const Op& op, Warp& warp) {
  const U32* const values = warp.lanes<U32>(op.slots[1]);
  const U32* const sources = warp.lanes<U32>(op.slots[2]);
  const U32* const masks = warp.lanes<U32>(op.slots[3]);
  const Tag<U32> d;
  const auto count = static_cast<U32>(hn::Lanes(d));
  PerLane<U32> result;
  LaneMask present = 0;
  HWY_UNROLL(4)
  for (U32 i = 0; i < kWarpSize; i += count) {
    const auto from = hn::And(hn::Load(d, sources + i), hn::Set(d, kWarpSize - 1));
    const auto places = hn::IndicesFromVec(d, hn::And(from, hn::Set(d, count - 1)));
    auto chosen = hn::TableLookupLanes(hn::Load(d, values), places);
    for (U32 first = count; first < kWarpSize; first += count) {
      chosen = hn::IfThenElse(hn::Lt(from, hn::Set(d, first)), chosen,
                              hn::TableLookupLanes(hn::Load(d, values + first), places));
    }
    hn::Store(chosen, d, &result[i]);
    const auto members = hn::And(hn::Load(d, masks + i), hn::Set(d, warp.active));
    present |= lane_mask(d, hn::TestBit(members >> from, hn::Set(d, 1)), i);
  }
  if ((warp.active & ~present) != 0) warp.machine->watch(warp, op);
  commit(warp.lanes<U32>(op.slots[0]), result, warp.active);
  return &op + 1;
}

const Op* ballot(const Op& op, Warp& warp) {
  const LaneMask votes = nonzero_lanes(warp.lanes<U32>(op.slots[1])) & warp.active;
  const U32* const masks = warp.lanes<U32>(op.slots[2]);
  PerLane<U32> result;
  for (int lane = 0; lane < kWarpSize; ++lane) result[lane] = votes & masks[lane];
  commit(warp.lanes<U32>(op.slots[0]), result, warp.active);
  return &op + 1;
}

template <class T>
const Op* match(const Op& op, Warp& warp) {
  const T* const values = warp.lanes<T>(op.slots[1]);
  const U32* const masks = warp.lanes<U32>(op.slots[2]);
  PerLane<U32> result{};
  for (const int other : EachLane(warp.active)) {
    for (int lane = 0; lane < kWarpSize; ++lane) {
      result[lane] |= values[lane] == values[other] ? lane_bit(other) & masks[lane] : 0;
    }
  }
  commit(warp.lanes<U32>(op.slots[0]), result, warp.active);
  return &op + 1;
}

template <class T, auto Combine>
const Op* reduce(const Op& op, Warp& warp) {
  const U32* const values = warp.lanes<U32>(op.slots[1]);
  const U32* const masks = warp.lanes<U32>(op.slots[2]);
  PerLane<U32> result{};
  for (LaneMask rest = warp.active; rest != 0;) {
    const int first = first_lane(rest);
    const LaneMask others = masks[first] & rest & ~lane_bit(first);
    T total = from_lane<T>(values[first]);
    for (const int lane : EachLane(others)) total = Combine(total, from_lane<T>(values[lane]));
    for (const int lane : EachLane(others | lane_bit(first))) result[lane] = to_lane(total);
    rest &= ~(others | lane_bit(first));
  }
  commit(warp.lanes<U32>(op.slots[0]), result, warp.active);
  return &op + 1;
}

template <class T>
void add_reductions(Table& table) {
  table["redux.add" + suffix_of<T>()].run = reduce<U32, std::plus<U32>{}>;
  table["redux.min" + suffix_of<T>()].run = reduce<T, std::ranges::min>;
  table["redux.max" + suffix_of<T>()].run = reduce<T, std::ranges::max>;
}

void add_rows(Table& table) {
  table["$branch"].run = branch;
  table["$divide.b16"].run = watch_divisor<U16>;
  table["$divide.b32"].run = watch_divisor<U32>;
  table["$divide.b64"].run = watch_divisor<U64>;
  table["$lane.up"] = per_lane<wanted_lane<Shuffle::up>>();
  table["$lane.down"] = per_lane<wanted_lane<Shuffle::down>>();
  table["$lane.bfly"] = per_lane<wanted_lane<Shuffle::butterfly>>();
  table["$lane.idx"] = per_lane<wanted_lane<Shuffle::index>>();
  table["$shuffle"].run = shuffle;
  table["$ballot"].run = ballot;
  table["$match.b32"].run = match<U32>;
  table["$match.b64"].run = match<U64>;
  add_reductions<U32>(table);
  add_reductions<S32>(table);
  table["redux.and.b32"].run = reduce<U32, std::bit_and<U32>{}>;
  table["redux.or.b32"].run = reduce<U32, std::bit_or<U32>{}>;
  table["redux.xor.b32"].run = reduce<U32, std::bit_xor<U32>{}>;
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_warp_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
