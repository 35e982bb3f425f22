#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/checks/pending_copies.h"
#include "backends/cpu/checks/races/race_rules.h"
#include "backends/cpu/checks/races/scan.h"

namespace kc::cpu {

/// Recording reads is most of the work, and is wasted on memory that nothing writes meanwhile.
enum class ReadRecording : std::uint8_t {
  once_written,  ///< In shared memory, only after a write since the last barrier.
  logged,        ///< Also the first few before it.
  all,
};

/// Thrown when a write hits memory whose reads went unrecorded. The launch is deterministic, so
/// it can simply be run again.
struct ReadsWereSkipped {
  ReadRecording needed;
};

/// Reports data races. It settles most accesses a warp at a time, and leaves the other lanes to
/// `RaceRules`.
class RaceCheck : public Observer {
 public:
  RaceCheck(const Machine& machine, Report& report, ReadRecording recording);

  void on_block_start(Block& block) override;
  void on_block_end(Block& block) override;
  void on_access(Warp& warp, const Access& access) override;
  void on_fence(Warp& warp, const Op& op) override;
  void on_warp_barrier(Warp& warp, LaneMask lanes) override;
  void on_barrier_arrival(Warp& warp, std::uint32_t barrier) override;
  void on_barrier(Block& block, std::uint32_t barrier) override;
  void on_copies_committed(Warp& warp) override;
  void on_copies_awaited(Warp& warp, std::uint32_t groups_left) override;

 private:
  struct Seat {
    AccessSets sets;
    std::vector<Shadow> shared;
    PendingCopies copies;  ///< Tagged with their stamps.
  };
  enum class Use : std::uint8_t { none, read_first, written_first };
  /// One access on its way through the check.
  struct Event {
    Shadow& shadow;
    const Warp& warp;
    const Access& access;
    Stamp stamp;
  };

  Shadow* shadow_of(const Warp& warp, const Access& access);
  void charge(Warp& warp, std::uint64_t cost) const;
  void start_phase(Seat& seat);
  RaceRules rules_for(const Event& event) {
    return {context_, event.shadow, event.warp, event.access, event.stamp};
  }
  Scan scan(const Event& event, Shadow::Layer layer, const Footprint& footprint,
            bool is_replayed = false) const;

  Horizon horizon_of(const Event& event, Shadow::Layer layer) const;
  void check(Shadow& shadow, const Warp& warp, const Access& access);
  bool defer_read(const Event& event);
  void prepare_write(const Event& event);
  void read(const Event& event, const Footprint& footprint);
  void record_read(const Event& event, const Footprint& footprint, bool is_replayed);
  void write(const Event& event, const Footprint& footprint);
  void strong_access(const Event& event, const AccessKind& kind);
  void synchronise(const Event& event);
  void check_copies_in_flight(const Event& event);
  void start_copy(const Event& event);

  const ReadRecording recording_;
  const std::optional<std::size_t> reserved_shared_;
  const Scanner scanner_ = make_scanner();
  HappensBefore order_;
  AccessKinds kinds_;
  RaceRules::Context context_;
  AccessSets global_sets_;
  std::vector<Shadow> global_;
  std::vector<Use> variables_;  ///< Those in global memory.
  std::vector<std::unique_ptr<Seat>> seats_;
};

}  // namespace kc::cpu
