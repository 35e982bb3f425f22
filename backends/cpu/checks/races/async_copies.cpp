// The part of RaceCheck that follows `cp.async` from its start to the wait for it.

#include "backends/cpu/checks/races/footprints.h"
#include "backends/cpu/checks/races/race_check.h"
#include "backends/cpu/checks/races/race_report.h"

namespace kc::cpu {

RaceCheck::Copies& RaceCheck::copies_of(const Warp& warp) {
  std::vector<Copies>& copies = seats_[warp.block->seat]->copies;
  copies.resize(warp.block->warps.size());
  return copies[warp.index];
}

void RaceCheck::start_copy(const Event& event) {
  Copies& copies = copies_of(event.warp);
  copies.pending.push_back({event.access, event.stamp, copies.committed});
  if (!event.shadow.is_shared()) return;
  RaceRules rules = rules_for(event);
  for_each_footprint(event.shadow, event.access, [&](const Footprint& footprint) {
    for (const int lane : EachLane(event.access.lanes))
      rules.start_copy(lane, footprint.cell_of(lane));
  });
}

void RaceCheck::check_copies_in_flight(const Event& event) {
  const Access& access = event.access;
  if (event.shadow.is_shared()) {
    for_each_footprint(event.shadow, access, [&](const Footprint& footprint) {
      for (const int lane : EachLane(scan(event, Shadow::kInFlight, footprint).occupied)) {
        const std::size_t cell = footprint.cell_of(lane);
        rules_for(event).check_in_flight(lane, cell,
                                         changes_value(event.shadow, access, lane, cell));
      }
    });
    return;
  }

  // A source is seldom writable, so those are simply searched.
  if (access.op->info->role == Role::load) return;
  const std::uint64_t block = event.warp.block->number;
  for (const Copies& copies : seats_[event.warp.block->seat]->copies) {
    for (const auto& [source, stamp, groups] : copies.pending) {
      for (const int reader : EachLane(source.array == access.array ? source.lanes : 0)) {
        for (const int lane : EachLane(access.lanes)) {
          const std::uint64_t offset = std::max(access.offset_of(lane), source.offset_of(reader));
          if (offset >= access.offset_of(lane) + access.size ||
              offset >= source.offset_of(reader) + source.size)
            continue;
          report_race(context_.report,
                      {.earlier = {kinds_.of(stamp), block, thread_of(stamp) + reader},
                       .later = {kinds_.of(event.stamp), block, event.warp.thread(lane)},
                       .access = &access,
                       .offset = offset,
                       .is_in_flight = true});
        }
      }
    }
  }
}

void RaceCheck::on_copies_committed(Warp& warp) {
  Copies& copies = copies_of(warp);
  for (const int lane : EachLane(warp.active)) ++copies.committed[lane];
}

void RaceCheck::on_copies_awaited(Warp& warp, std::uint32_t groups_left) {
  order_.enter(*warp.block);
  Copies& copies = copies_of(warp);
  std::erase_if(copies.pending, [&](Copy& copy) {
    Access landed = copy.access;
    for (const int lane : EachLane(copy.access.lanes)) {
      if (!has_lane(warp.active, lane) ||
          (groups_left != kEvenUncommitted &&
           copies.committed[lane] - copy.groups[lane] <= groups_left)) {
        landed.lanes &= ~lane_bit(lane);
      }
    }
    if (landed.lanes == 0) return false;

    // It counts as happening now too, so that only what follows the wait comes after it.
    const Event event{*shadow_of(warp, landed), warp, landed,
                      make_stamp(order_.now(), kind_of(copy.stamp), warp.thread(0))};
    if (event.shadow.is_shared()) prepare_write(event);
    RaceRules rules = rules_for(event);
    for_each_footprint(event.shadow, landed, [&](const Footprint& footprint) {
      // Checked again, for what other blocks stored while it was in flight.
      if (!event.shadow.is_shared()) return read(event, footprint);
      for (const int lane : EachLane(landed.lanes))
        rules.land_copy(lane, footprint.cell_of(lane), copy.stamp);
    });
    copy.access.lanes &= ~landed.lanes;
    return copy.access.lanes == 0;
  });
}

// A copy that nobody waits for may read its source until the block ends.
void RaceCheck::on_block_end(Block& block) {
  const std::vector<Copies>& copies = seats_[block.seat]->copies;
  if (copies.empty()) return;
  order_.enter(block);
  for (const Warp& warp : block.warps) {
    for (const Copy& copy : copies[warp.index].pending) {
      const Event event{*shadow_of(warp, copy.access), warp, copy.access,
                        make_stamp(order_.now(), kind_of(copy.stamp), warp.thread(0))};
      if (event.shadow.is_shared()) continue;
      for_each_footprint(event.shadow, copy.access,
                         [&](const Footprint& footprint) { read(event, footprint); });
    }
  }
}

}  // namespace kc::cpu
