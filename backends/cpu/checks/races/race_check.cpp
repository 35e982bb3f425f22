#include "backends/cpu/checks/races/race_check.h"

#include "backends/cpu/checks/races/footprints.h"
#include "backends/cpu/instructions/mbarrier.h"

namespace kc::cpu {
namespace {

// An mbarrier has a channel for each parity, so that a test of one phase acquires nothing from
// those who have already arrived for the next.
std::uint64_t channel_of(const Access& access, int lane) {
  const std::uint64_t offset = access.offset_of(lane);
  if (!access.op->info->is_mbarrier) return offset;
  std::uint64_t word = 0;
  std::memcpy(&word, access.array->data + offset, sizeof word);
  return offset + ((word >> mbarrier::kPhaseBit) ^ (access.op->info->role == Role::load ? 1 : 0));
}

// What following synchronisation takes from the instruction budget.
constexpr std::uint64_t kCostOfLane = 4;

std::uint64_t cost_of_ordering(int lanes) { return kCostOfLane * lanes + Clock::take_steps(); }

}  // namespace

RaceCheck::RaceCheck(const Machine& machine, Report& report, ReadRecording recording)
    : recording_(recording),
      reserved_shared_(machine.code().reserved_shared),
      kinds_(machine.code()),
      context_{report, order_, kinds_, machine.code().has_handoffs,
               machine.code().has_block_atomics},
      variables_(machine.code().variables_in(Space::global).size()) {
  for (const Array& array : machine.device_arrays(Space::global))
    global_.emplace_back(array, global_sets_);
  Clock::take_steps();  // An earlier launch may have left some.
}

// The screen runs no kernel with handoffs. Those can cost so much that they must end the turn.
void RaceCheck::charge(Warp& warp, std::uint64_t cost) const {
  if (context_.has_handoffs) {
    warp.work += cost;
  } else {
    warp.charge(cost);
  }
}

void RaceCheck::start_phase(Seat& seat) {
  seat.sets.clear();
  for (Shadow& shadow : seat.shared) {
    shadow.expire(order_.floor(), order_.start());
    shadow.log.clear();
  }
}

void RaceCheck::on_block_start(Block& block) {
  order_.start_block(block);
  if (block.seat == seats_.size()) {
    Seat& seat = *seats_.emplace_back(std::make_unique<Seat>());
    for (const Array& array : block.arrays[static_cast<int>(Space::shared)])
      seat.shared.emplace_back(array, seat.sets);
  }
  Seat& seat = *seats_[block.seat];
  start_phase(seat);
  seat.copies.clear();
  for (Shadow& shadow : seat.shared) {
    if (!shadow.channels.empty()) shadow.channels.clear();
  }
}

void RaceCheck::on_fence(Warp& warp, const Op& op) {
  order_.enter(*warp.block);
  order_.fence(warp, op.info->ordering);
  warp.work += cost_of_ordering(std::popcount(warp.active));
}

void RaceCheck::on_warp_barrier(Warp& warp, LaneMask lanes) {
  order_.enter(*warp.block);
  order_.meet_lanes(warp, lanes);
  charge(warp, cost_of_ordering(lanes == warp.present ? 0 : std::popcount(lanes)));
}

void RaceCheck::on_barrier_arrival(Warp& warp, std::uint32_t barrier) {
  order_.enter(*warp.block);
  order_.arrive(warp, barrier);
  warp.work += cost_of_ordering(kWarpSize);
}

void RaceCheck::on_barrier(Block& block, std::uint32_t barrier) {
  order_.enter(block);
  if (order_.complete_barrier(block, barrier)) return start_phase(*seats_[block.seat]);
  // Each is charged in full, since the budget sees only the warp that is running.
  const LaneMask waiting = block.barriers[barrier].waiting;
  const std::uint64_t cost = cost_of_ordering(kWarpSize * std::popcount(waiting));
  for (const int index : EachLane(waiting)) block.warps[index].work += cost;
}

Shadow* RaceCheck::shadow_of(const Warp& warp, const Access& access) {
  const Array& array = *access.array;
  if (array.space == Space::shared) return &seats_[warp.block->seat]->shared[array.index];
  if (array.space != Space::global || !array.is_writable) return nullptr;

  // Most variables are tables that nothing writes.
  Shadow& shadow = global_[array.index];
  if (array.index >= variables_.size() || recording_ == ReadRecording::all) return &shadow;
  Use& use = variables_[array.index];
  const bool reads = access.op->info->role == Role::load;
  if (use == Use::none) use = reads ? Use::read_first : Use::written_first;
  if (use == Use::written_first) return &shadow;
  if (!reads) throw ReadsWereSkipped{ReadRecording::all};
  return nullptr;
}

void RaceCheck::on_access(Warp& warp, const Access& access) {
  Shadow* const shadow = shadow_of(warp, access);
  if (shadow == nullptr) return;
  const OpInfo& info = *access.op->info;
  // Cooperative groups order their own scratch space by shuffles, which PTX does not promise. Their
  // atomics there still order the user's accesses.
  if (shadow->is_shared() && access.array->index == reserved_shared_ &&
      !info.ordering.is_strong()) {
    return;
  }
  if (recording_ == ReadRecording::once_written && shadow->is_shared() && info.role == Role::load &&
      !info.ordering.is_strong() && shadow->log.written.empty() &&
      shadow->is_empty(Shadow::kInFlight)) {
    shadow->log.has_skipped = true;
  } else {
    check(*shadow, warp, access);
    charge(warp, std::exchange(context_.work, 0));
  }
}

void RaceCheck::check(Shadow& shadow, const Warp& warp, const Access& access) {
  order_.enter(*warp.block);
  const std::uint32_t number = kinds_.number_of(warp, access);
  const AccessKind kind = kinds_.of(make_stamp(0, number));
  const bool reads = kind.role == Role::load;
  const bool polls = kind.is_tested && (reads || context_.has_block_atomics);
  if (kind.is_strong() && (access.op->info->ordering.releases || polls)) order_.tick();
  shadow.fit(access.size);

  const Event event{shadow, warp, access, make_stamp(order_.now(), number, warp.thread(0))};
  if (!seats_[warp.block->seat]->copies.is_unused()) check_copies_in_flight(event);
  if (kind.is_async) start_copy(event);
  if (shadow.is_streamed()) {
    if (!kind.is_strong() && !kind.is_async &&
        shadow.lines().try_record(access, shadow.shift(), {event.stamp, access.lanes},
                                  horizon_of(event, Shadow::kWrites))) {
      return;
    }
    shadow.stop_streaming();
  }
  if (!reads) prepare_write(event);

  if (kind.is_strong()) {
    strong_access(event, kind);
  } else if (!reads) {
    for_each_footprint(shadow, access,
                       [&](const Footprint& footprint) { write(event, footprint); });
    for (const int lane : EachLane(shadow.channels.empty() ? 0 : access.lanes)) {
      shadow.channels.erase(access.offset_of(lane));
    }
  } else if (!defer_read(event)) {
    for_each_footprint(shadow, access, [&](const Footprint& footprint) { read(event, footprint); });
  }
}

bool RaceCheck::defer_read(const Event& event) {
  if (!event.shadow.is_shared()) return false;
  ReadLog& log = event.shadow.log;
  const Span span = scanner_.span_of(event.access);
  if (log.written.overlaps(span)) return false;
  if (log.reads.size() < ReadLog::kCapacity) {
    log.reads.push_back({event.access, event.stamp, &event.warp, span});
    return true;
  }
  if (recording_ == ReadRecording::all) return false;
  log.forgotten.add(span);
  return true;
}

void RaceCheck::prepare_write(const Event& event) {
  if (!event.shadow.is_shared()) return;
  ReadLog& log = event.shadow.log;
  const Span span = scanner_.span_of(event.access);
  if (log.has_skipped) throw ReadsWereSkipped{ReadRecording::logged};
  if (log.forgotten.overlaps(span)) throw ReadsWereSkipped{ReadRecording::all};
  log.written.add(span);
  std::erase_if(log.reads, [&](const ReadLog::Read& read) {
    if (!read.span.overlaps(span)) return false;
    const Event earlier{event.shadow, *read.warp, read.access, read.stamp};
    for_each_footprint(event.shadow, read.access,
                       [&](const Footprint& footprint) { record_read(earlier, footprint, true); });
    return true;
  });
}

Horizon RaceCheck::horizon_of(const Event& event, Shadow::Layer layer) const {
  return {.expiry = make_stamp(event.shadow.expiry(layer)),
          .own_since = event.shadow.is_shared() ? 0 : make_stamp(order_.resumed_at()),
          .block_floor = make_stamp(order_.floor()),
          .warp_floor = make_stamp(order_.floor(event.warp)),
          .first_thread = event.stamp & kThreadField};
}

Scan RaceCheck::scan(const Event& event, Shadow::Layer layer, const Footprint& footprint,
                     bool is_replayed) const {
  const Shadow& shadow = event.shadow;
  if (shadow.is_empty(layer)) return {0, 0};
  Horizon horizon = horizon_of(event, layer);
  if (is_replayed) horizon.warp_floor = 0;
  const Scan found = scanner_.scan(shadow.cells(layer), footprint, horizon);
  return {found.occupied & event.access.lanes, found.unsettled & event.access.lanes};
}

void RaceCheck::read(const Event& event, const Footprint& footprint) {
  const LaneMask unsettled = scan(event, Shadow::kWrites, footprint).unsettled |
                             scan(event, Shadow::kUpdates, footprint).unsettled |
                             scan(event, Shadow::kOverwritten, footprint).unsettled;
  if (unsettled != 0) {
    RaceRules rules = rules_for(event);
    for (const int lane : EachLane(unsettled)) rules.check_read(lane, footprint.cell_of(lane));
  }
  record_read(event, footprint, false);
}

void RaceCheck::record_read(const Event& event, const Footprint& footprint, bool is_replayed) {
  const LaneMask lanes = event.access.lanes;
  if (event.access.pattern == Access::Pattern::uniform) {
    return rules_for(event).record_read(lanes, footprint.cell_of(first_lane(lanes)), is_replayed);
  }
  LaneMask rest = scan(event, Shadow::kReads, footprint, is_replayed).unsettled;
  rest |= scanner_.stamp(event.shadow.cells(Shadow::kReads, order_.now()), footprint, lanes & ~rest,
                         event.stamp);
  if (rest == 0) return;
  RaceRules rules = rules_for(event);
  for (const int lane : EachLane(rest))
    rules.record_read(lane_bit(lane), footprint.cell_of(lane), is_replayed);
}

void RaceCheck::write(const Event& event, const Footprint& footprint) {
  Shadow& shadow = event.shadow;
  const Scan writes = scan(event, Shadow::kWrites, footprint);
  LaneMask rest = writes.unsettled | scan(event, Shadow::kReads, footprint).unsettled |
                  scan(event, Shadow::kUpdates, footprint).occupied |
                  scan(event, Shadow::kPolls, footprint).unsettled |
                  scan(event, Shadow::kOverwritten, footprint).unsettled;
  // An earlier store can simply be replaced only where a later read stands for it.
  for (const int lane : EachLane(writes.occupied & ~rest)) {
    const std::size_t cell = footprint.cell_of(lane);
    const Cell* const read = shadow.find(Shadow::kReads, cell);
    if (read == nullptr || time_of(*read) < time_of(shadow.cells(Shadow::kWrites)[cell]))
      rest |= lane_bit(lane);
  }
  // Lanes that store to one place must be judged in order.
  const LaneMask easy = event.access.lanes & (footprint.is_contiguous || rest == 0 ? ~rest : 0);
  rest = (event.access.lanes & ~easy) |
         scanner_.stamp(shadow.cells(Shadow::kWrites, order_.now()), footprint, easy, event.stamp);
  if (rest == 0) return;
  RaceRules rules = rules_for(event);
  for (const int lane : EachLane(rest)) {
    const std::size_t cell = footprint.cell_of(lane);
    rules.write(lane, cell, changes_value(shadow, event.access, lane, cell));
  }
}

void RaceCheck::strong_access(const Event& event, const AccessKind& kind) {
  Shadow& shadow = event.shadow;
  shadow.has_volatile_stores |= kind.is_volatile_store();
  if (kind.scope == Scope::block) shadow.note_block_scope(event.access);
  RaceRules rules = rules_for(event);
  for_each_footprint(shadow, event.access, [&](const Footprint& footprint) {
    for (const int lane : event.warp.machine->turns(event.access)) {
      const std::size_t cell = footprint.cell_of(lane);
      rules.strong_access(lane, cell, changes_value(shadow, event.access, lane, cell));
    }
  });
  if (context_.has_handoffs) synchronise(event);
}

void RaceCheck::synchronise(const Event& event) {
  const OpInfo& info = *event.access.op->info;
  const bool reads = info.role == Role::load || (info.role == Role::atomic && !info.is_reduction);
  const bool releases = info.role != Role::load && (info.ordering.releases || order_.has_fenced());
  auto& channels = event.shadow.channels;
  if (!releases && channels.empty()) return;
  for (const int lane : event.warp.machine->turns(event.access)) {
    const std::uint64_t offset = channel_of(event.access, lane);
    const auto channel = releases ? channels.try_emplace(offset).first : channels.find(offset);
    if (channel == channels.end()) continue;
    if (reads) order_.read(event.warp, lane, info.ordering, channel->second);
    if (info.role != Role::load) {
      order_.write(event.warp, lane, info.ordering, info.role == Role::atomic, channel->second);
    }
  }
  context_.work += cost_of_ordering(std::popcount(event.access.lanes));
}

}  // namespace kc::cpu
