// The part of RaceCheck that follows `cp.async` from its start to the wait for it.

#include "backends/cpu/checks/races/footprints.h"
#include "backends/cpu/checks/races/race_check.h"
#include "backends/cpu/checks/races/race_report.h"

namespace kc::cpu {

void RaceCheck::start_copy(const Event& event) {
  seats_[event.warp.block->seat]->copies.start(event.warp, event.access, event.stamp);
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
  seats_[event.warp.block->seat]->copies.for_each([&](const Access& source, Stamp stamp) {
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
  });
}

void RaceCheck::on_copies_committed(Warp& warp) { seats_[warp.block->seat]->copies.commit(warp); }

void RaceCheck::on_copies_awaited(Warp& warp, std::uint32_t groups_left) {
  order_.enter(*warp.block);
  seats_[warp.block->seat]->copies.await(
      warp, groups_left, [&](const Access& landed, Stamp started) {
        // It counts as happening now too, so that only what follows the wait comes after it.
        const Event event{*shadow_of(warp, landed), warp, landed,
                          make_stamp(order_.now(), kind_of(started), warp.thread(0))};
        if (event.shadow.is_shared()) prepare_write(event);
        RaceRules rules = rules_for(event);
        for_each_footprint(event.shadow, landed, [&](const Footprint& footprint) {
          // Checked again, for what other blocks stored while it was in flight.
          if (!event.shadow.is_shared()) return read(event, footprint);
          for (const int lane : EachLane(landed.lanes))
            rules.land_copy(lane, footprint.cell_of(lane), started);
        });
      });
}

// A copy that nobody waits for may read its source until the block ends.
void RaceCheck::on_block_end(Block& block) {
  seats_[block.seat]->copies.for_each([&](const Access& access, Stamp started) {
    order_.enter(block);
    const Warp& warp = block.warps[thread_of(started) / kWarpSize];
    const Event event{*shadow_of(warp, access), warp, access,
                      make_stamp(order_.now(), kind_of(started), warp.thread(0))};
    if (event.shadow.is_shared()) return;
    for_each_footprint(event.shadow, access,
                       [&](const Footprint& footprint) { read(event, footprint); });
  });
}

}  // namespace kc::cpu
