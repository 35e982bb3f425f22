#pragma once

#include "backends/cpu/checks/races/access_kinds.h"
#include "backends/cpu/checks/races/shadow.h"
#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Judges and records an access one cell at a time, by the rules of docs/races.md. It forgets an
/// access only when whatever would race with it must race with one that it keeps.
class RaceRules {
 public:
  struct Context {
    Report& report;
    const HappensBefore& order;
    const AccessKinds& kinds;
    /// Whether anything but barriers of a whole block or of lanes can order threads.
    bool has_handoffs;
    bool has_block_atomics;
    /// What the rules have cost, in units of a simple op. It counts against the instruction budget.
    std::uint64_t work = 0;
  };

  /// `stamp` has the warp's first thread.
  RaceRules(Context& context, Shadow& shadow, const Warp& warp, const Access& access, Stamp stamp)
      : context_(context),
        order_(context.order),
        shadow_(shadow),
        sets_(shadow.sets()),
        warp_(warp),
        access_(access),
        stamp_(stamp),
        kind_(context.kinds.of(stamp)) {}

  void check_read(int lane, std::size_t cell);
  /// For an access that may be from earlier, when its thread knew less.
  void record_read(LaneMask lanes, std::size_t cell, bool is_replayed);
  /// `changes` is whether it stores another value than the cell holds.
  void write(int lane, std::size_t cell, bool changes);
  void strong_access(int lane, std::size_t cell, bool changes);

  /// An asynchronous copy races with everything until it lands, as a write by the waiting thread.
  void check_in_flight(int lane, std::size_t cell, bool changes);
  void start_copy(int lane, std::size_t cell);
  void land_copy(int lane, std::size_t cell, Stamp started);

 private:
  using Layer = Shadow::Layer;

  const AccessKind& kind_of(const Record& record) const { return context_.kinds.of(record.stamp); }
  template <class Conflicts>
  void check(Layer layer, int lane, std::size_t cell, Conflicts conflicts);
  bool has_seen(int lane, std::size_t cell, const Record& update) const;
  bool stores_another_value(int lane, std::size_t cell, const Record& overwritten) const;
  bool scopes_exclude(const Record& record) const;
  void report(int lane, std::size_t cell, const Record& earlier, bool is_in_flight);

  void record(Layer layer, LaneMask lanes, std::size_t cell, bool is_replayed = false);
  void overwrite_stores(int lane, std::size_t cell);
  void overwrite(Layer layer, int lane, std::size_t cell);
  template <class Predicate>
  void forget(Layer layer, std::size_t cell, Predicate predicate);

  Context& context_;
  const HappensBefore& order_;
  Shadow& shadow_;
  AccessSets& sets_;
  const Warp& warp_;
  const Access& access_;
  Stamp stamp_;
  AccessKind kind_;
};

}  // namespace kc::cpu
