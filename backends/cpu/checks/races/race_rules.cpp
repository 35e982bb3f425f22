#include "backends/cpu/checks/races/race_rules.h"

#include "backends/cpu/checks/races/footprints.h"
#include "backends/cpu/checks/races/race_report.h"

namespace kc::cpu {
namespace {

// These keep a cell that thousands of threads touch from costing each of them a long walk.
constexpr int kMaxRacesPerAccess = 8;
constexpr int kMaxTidied = 64;

constexpr std::uint64_t kCostOfVisit = 2;
constexpr std::uint64_t kCostOfRecord = 7;
constexpr std::uint64_t kCostOfReport = 10;

constexpr auto kAlways = [](const Record&) { return true; };

bool holds(std::span<const Shadow::OverwrittenByte> bytes, const std::byte* value) {
  return std::ranges::equal(bytes, std::span(value, bytes.size()), {},
                            &Shadow::OverwrittenByte::value);
}

}  // namespace

void RaceRules::report(int lane, std::size_t cell, const Record& earlier, bool is_in_flight) {
  context_.work += kCostOfReport;
  shadow_.has_race = true;
  report_race(context_.report, {.earlier = {kind_of(earlier), order_.block_at(earlier.time()),
                                            thread_of(earlier.stamp) + first_lane(earlier.lanes)},
                                .later = {kind_, warp_.block->number, warp_.thread(lane)},
                                .access = &access_,
                                .offset = cell << shadow_.shift(),
                                .is_in_flight = is_in_flight,
                                .was_released = order_.has_seen_released(earlier)});
}

template <class Conflicts>
void RaceRules::check(Layer layer, int lane, std::size_t cell, Conflicts conflicts) {
  const Cell* const set = shadow_.find(layer, cell);
  if (set == nullptr) return;
  const std::pair settled(*set, order_.floor());
  if (shadow_.last_settled[layer] == settled) return;
  bool is_settled = (*set & kListFlag) != 0;
  int races = 0;
  sets_.visit(*set, [&](const Record& record) {
    context_.work += kCostOfVisit;
    if (is_settled && order_.is_settled(record)) return true;
    is_settled = false;
    if (!conflicts(record)) return true;
    const Record unordered{record.stamp, order_.unordered(warp_, lane, record)};
    if (unordered.lanes == 0 || has_seen(lane, cell, unordered)) return true;
    report(lane, cell, unordered, false);
    return ++races < kMaxRacesPerAccess;
  });
  if (is_settled) shadow_.last_settled[layer] = settled;
}

bool RaceRules::has_seen(int lane, std::size_t cell, const Record& update) const {
  if (!kind_of(update).is_strong() || kind_of(update).role == Role::load) return false;
  const bool both_volatile = kind_.is_volatile_store() && kind_of(update).is_volatile_store();
  if (both_volatile && order_.has_seen_released(update)) return true;
  const Cell* const polls = shadow_.find(Shadow::kPolls, cell);
  bool seen = false;
  sets_.visit(polls != nullptr ? *polls : 0, [&](const Record& poll) {
    // A tested read starts a tick, so it is later than every write that it can have seen.
    if (poll.time() <= update.time()) return false;
    // Between volatile stores, a mere test is the lost update of `if (*best < v) *best = v`.
    const bool counts = both_volatile ? kind_of(poll).is_awaited : kind_of(poll).is_tested;
    seen = counts && order_.unordered(warp_, lane, poll) != poll.lanes;
    return !seen;
  });
  return seen;
}

bool RaceRules::stores_another_value(int lane, std::size_t cell, const Record& overwritten) const {
  const auto old = shadow_.overwritten_value(kind_of(overwritten).is_strong(), cell);
  // This may blame the wrong line, which is better only than silence.
  const bool stands_for_others = old.front().finest_shift > shadow_.shift() && !shadow_.has_race;
  return access_.values == nullptr || stands_for_others ||
         !holds(old, value_stored(shadow_, access_, lane, cell));
}

bool RaceRules::scopes_exclude(const Record& record) const {
  return (kind_.scope == Scope::block || kind_of(record).scope == Scope::block) &&
         order_.block_at(record.time()) != warp_.block->number;
}

template <class Predicate>
void RaceRules::forget(Layer layer, std::size_t cell, Predicate predicate) {
  Cell* const set = shadow_.find(layer, cell);
  if (set == nullptr) return;
  sets_.edit(*set, [&](Record& record) {
    if (predicate(record)) record.lanes = 0;
    return true;
  });
}

void RaceRules::record(Layer layer, LaneMask lanes, std::size_t cell, bool is_replayed) {
  Cell& set = shadow_.at(layer, cell, order_.now());
  context_.work += kCostOfRecord;
  // With barriers alone, no thread can come after two warps that are both past the last one, nor
  // after another block. One witness of each is then enough.
  const bool keeps_witnesses_only = !context_.has_handoffs && layer != Shadow::kPolls;
  bool has_other_warp = false;
  bool has_other_block = false;
  int visited = 0;
  bool is_merged = false;
  sets_.edit(set, [&](Record& old) {
    context_.work += kCostOfVisit;
    const AccessKind& kind = kind_of(old);
    const bool in_block = order_.block_at(old.time()) == warp_.block->number;
    const bool in_warp = in_block && old.warp() == warp_.index;
    if (old.stamp == stamp_) {
      old.lanes |= lanes;
      is_merged = true;
    } else if (!kind.is_like(kind_) ||
               (layer == Shadow::kPolls &&
                (kind.role != kind_.role ||
                 ((kind.is_tested > kind_.is_tested || kind.is_awaited > kind_.is_awaited))))) {
      return ++visited < kMaxTidied;
    } else if (old.time() <= time_of(stamp_)) {
      if (in_warp) old.lanes &= ~lanes;
      // Whoever comes after an old poll has seen what it saw, which the new one does not replace.
      if (!is_replayed && layer != Shadow::kPolls)
        old.lanes = order_.unordered(warp_, first_lane(lanes), old);
    }
    if (keeps_witnesses_only && old.lanes != 0 && !in_warp &&
        std::exchange(in_block ? has_other_warp : has_other_block, true)) {
      old.lanes = 0;
    }
    return ++visited < kMaxTidied && (keeps_witnesses_only || in_block || old.lanes == 0);
  });
  if (!is_merged) sets_.add(set, {stamp_, lanes});
}

void RaceRules::overwrite(Layer layer, int lane, std::size_t cell) {
  const bool is_strong = layer == Shadow::kUpdates;
  boost::container::small_vector<Record, 4> stores;
  forget(layer, cell, [&](const Record& record) {
    if (is_strong && !kind_of(record).is_volatile_store()) return false;
    stores.push_back(record);
    return true;
  });
  if (stores.empty()) return;
  context_.work += 2 * kCostOfRecord;
  const auto kept = shadow_.overwritten_value(is_strong, cell);
  const std::byte* const value = value_before(shadow_, access_, lane, cell);
  const bool is_same = holds(kept, value);
  // Whoever stores the kept value races with this store instead, but no volatile with an atomic.
  const bool takes_over = !is_strong || kind_.is_volatile_store() || !kind_.is_strong();
  std::uint8_t finest_shift = 0;
  // A store that was overwritten earlier comes before these, or has been reported. Only volatile
  // ones of one value, with an atomic between them, need be neither.
  forget(Shadow::kOverwritten, cell, [&](const Record& old) {
    if (kind_of(old).is_strong() != is_strong) return false;
    finest_shift = is_same ? kept.front().finest_shift : takes_over ? shadow_.shift() : UINT8_MAX;
    return !is_strong || !is_same || order_.unordered(warp_, lane, old) == 0;
  });
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = {value[i], finest_shift};
  Cell& overwritten = shadow_.at(Shadow::kOverwritten, cell, order_.now());
  for (const Record& store : stores) sets_.add(overwritten, store);
}

void RaceRules::overwrite_stores(int lane, std::size_t cell) {
  overwrite(Shadow::kWrites, lane, cell);
  if (shadow_.has_volatile_stores) overwrite(Shadow::kUpdates, lane, cell);
}

void RaceRules::check_read(int lane, std::size_t cell) {
  for (const Layer layer : {Shadow::kWrites, Shadow::kUpdates, Shadow::kOverwritten}) {
    check(layer, lane, cell, kAlways);
  }
}

void RaceRules::record_read(LaneMask lanes, std::size_t cell, bool is_replayed) {
  record(Shadow::kReads, lanes, cell, is_replayed);
}

void RaceRules::write(int lane, std::size_t cell, bool changes) {
  const Cell* const writes = shadow_.find(Shadow::kWrites, cell);
  const Time last_write = writes != nullptr ? time_of(*writes) : 0;
  if (changes) overwrite_stores(lane, cell);
  check(Shadow::kOverwritten, lane, cell,
        [&](const Record& old) { return stores_another_value(lane, cell, old); });
  for (const Layer layer : {Shadow::kReads, Shadow::kPolls}) check(layer, lane, cell, kAlways);
  check(Shadow::kUpdates, lane, cell,
        [&](const Record& old) { return !kind_of(old).is_volatile_store(); });
  // The overwritten store stands for the reads that came before it.
  if (changes) {
    forget(Shadow::kReads, cell, [&](const Record& read) {
      if (read.time() >= last_write) return false;
      for (auto& byte : shadow_.overwritten_value(false, cell)) byte.finest_shift = shadow_.shift();
      return true;
    });
  }
  record(Shadow::kWrites, lane_bit(lane), cell);
}

void RaceRules::strong_access(int lane, std::size_t cell, bool changes) {
  const bool writes = kind_.role != Role::load;
  const bool is_volatile_store = kind_.is_volatile_store();
  const auto excluded = [&](const Record& old) { return scopes_exclude(old); };
  if (writes && changes) overwrite_stores(lane, cell);
  if (!is_volatile_store) check(Shadow::kWrites, lane, cell, kAlways);
  check(Shadow::kOverwritten, lane, cell, [&](const Record& old) {
    if (is_volatile_store) return stores_another_value(lane, cell, old);
    return !kind_of(old).is_strong() || excluded(old);
  });
  if (shadow_.has_block_scope(cell)) check(Shadow::kUpdates, lane, cell, excluded);
  if (!writes) return record(Shadow::kPolls, lane_bit(lane), cell);

  check(Shadow::kReads, lane, cell, kAlways);
  if (shadow_.has_block_scope(cell)) check(Shadow::kPolls, lane, cell, excluded);
  if (kind_.role == Role::atomic && kind_.is_tested && context_.has_block_atomics) {
    // It cannot stand for the updates that it has seen: their blocks and scopes matter.
    record(Shadow::kPolls, lane_bit(lane), cell);
  } else if (kind_.role == Role::atomic && kind_.is_tested) {
    // It has seen these, and what conflicts with one of them conflicts with it.
    const auto is_seen = [&](const Record& old) { return kind_of(old).is_strong(); };
    forget(Shadow::kUpdates, cell, is_seen);
    forget(Shadow::kOverwritten, cell, is_seen);
  }
  record(Shadow::kUpdates, lane_bit(lane), cell);
}

void RaceRules::check_in_flight(int lane, std::size_t cell, bool changes) {
  const Cell* const copy = shadow_.find(Shadow::kInFlight, cell);
  const bool stores_the_same = kind_.role == Role::store && !kind_.is_strong() && !changes;
  if (copy == nullptr || stores_the_same) return;
  sets_.visit(*copy, [&](const Record& record) {
    report(lane, cell, record, true);
    return false;
  });
}

void RaceRules::start_copy(int lane, std::size_t cell) {
  shadow_.at(Shadow::kInFlight, cell, order_.now()) = stamp_ | make_stamp(0, 0, lane);
}

void RaceRules::land_copy(int lane, std::size_t cell, Stamp started) {
  Cell* const copy = shadow_.find(Shadow::kInFlight, cell);
  if (copy != nullptr && *copy == (started | make_stamp(0, 0, lane))) *copy = 0;
  record(Shadow::kWrites, lane_bit(lane), cell);
}

}  // namespace kc::cpu
