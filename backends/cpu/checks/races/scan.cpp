#include "backends/cpu/checks/races/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/checks/races/scan.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

Scan scan(const Cell* cells, const Footprint& footprint, const Horizon& horizon) {
  PerLane<Cell> gathered;
  const Cell* found = cells + footprint.first;
  if (!footprint.is_contiguous) {
    for (int i = 0; i < kWarpSize; ++i)
      gathered[i] = found[footprint.offsets[i] >> footprint.shift];
    found = gathered.data();
  }

  const Tag<Cell> d;
  LaneMask empty = 0;
  const auto expiry = hn::Set(d, std::max<Stamp>(horizon.expiry, 1));
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    empty |= lane_mask(d, hn::Lt(hn::LoadU(d, found + i), expiry), i);
  }
  if (empty == kAllLanes) return {0, 0};

  LaneMask settled = empty;
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const auto cell = hn::LoadU(d, found + i);
    const auto own_thread =
        hn::Add(hn::Set(d, horizon.first_thread), hn::ShiftLeft<kThreadShift>(hn::Iota(d, i)));
    const auto difference = hn::Xor(cell, own_thread);
    const auto is_own_warp = hn::Eq(hn::And(difference, hn::Set(d, kWarpField)), hn::Zero(d));
    const auto is_own_thread = hn::Eq(hn::And(difference, hn::Set(d, kThreadField)), hn::Zero(d));
    const auto is_known =
        hn::Or(hn::Or(is_own_thread, hn::Lt(cell, hn::Set(d, horizon.block_floor))),
               hn::And(is_own_warp, hn::Lt(cell, hn::Set(d, horizon.warp_floor))));
    const auto is_unclear = hn::Or(hn::Lt(cell, hn::Set(d, horizon.own_since)),
                                   hn::TestBit(cell, hn::Set(d, kListFlag)));
    settled |= lane_mask(d, hn::AndNot(is_unclear, is_known), i);
  }
  return {~empty, ~settled};
}

LaneMask stamp_cells(Cell* cells, const Footprint& footprint, LaneMask lanes, Stamp stamp) {
  if (footprint.is_contiguous) {
    const Tag<Cell> d;
    Cell* const first = cells + footprint.first;
    for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
      const auto old = hn::LoadU(d, first + i);
      const auto own = hn::Add(hn::Set(d, stamp), hn::ShiftLeft<kThreadShift>(hn::Iota(d, i)));
      const auto is_newer = hn::Lt(hn::ShiftRight<kTimeShift>(old), hn::Set(d, time_of(stamp) + 1));
      hn::StoreU(hn::IfThenElse(hn::And(vector_mask(d, lanes, i), is_newer), own, old), d,
                 first + i);
    }
    return 0;
  }
  LaneMask taken = 0;
  for (const int lane : EachLane(lanes)) {
    Cell& cell = cells[footprint.cell_of(lane)];
    const Stamp own = stamp | make_stamp(0, 0, lane);
    if ((cell & ~kLaneField) == stamp && cell != own) {
      taken |= lane_bit(lane);
    } else if (time_of(cell) <= time_of(stamp)) {
      cell = own;
    }
  }
  return taken;
}

Span span_of(const Access& access) {
  if (access.pattern == Access::Pattern::uniform) return {access.start, access.start + access.size};
  if (access.pattern == Access::Pattern::contiguous) {
    return {access.start + first_lane(access.lanes) * access.size,
            access.start + static_cast<U32>(std::bit_width(access.lanes)) * access.size};
  }
  const Tag<U32> d;
  auto lowest = hn::Set(d, access.offsets[first_lane(access.lanes)]);
  auto highest = lowest;
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const auto offsets =
        hn::IfThenElse(vector_mask(d, access.lanes, i), hn::Load(d, &access.offsets[i]), lowest);
    lowest = hn::Min(lowest, offsets);
    highest = hn::Max(highest, offsets);
  }
  return {hn::GetLane(hn::MinOfLanes(d, lowest)),
          hn::GetLane(hn::MaxOfLanes(d, highest)) + access.size};
}

Scanner scanner() { return {scan, stamp_cells, span_of}; }

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(scanner);
Scanner make_scanner() { return HWY_DYNAMIC_DISPATCH(scanner)(); }
}  // namespace kc::cpu
#endif
