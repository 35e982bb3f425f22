#pragma once

#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Reports threads that do not meet as they must, at barriers and at warp collectives.
class ConvergenceCheck : public Observer {
 public:
  explicit ConvergenceCheck(Report& report) : report_(report), names_(report.names()) {}

  void on_barrier(Block& block, std::uint32_t barrier) override;
  void on_outside_mask(Warp& warp, const Op& op, LaneMask lanes) override;
  void on_halt(const Halt& halt) override;

 private:
  struct Waiter {
    const Warp* warp;
    const Path* path;
  };

  std::uint32_t site_of(const Waiter& waiter) const {
    return waiter.warp->site_of(*waiter.path->at);
  }
  std::string thread(const Waiter& waiter) const {
    return names_.thread(waiter.warp->thread(first_lane(waiter.path->lanes)));
  }
  void report_different_barriers(const Waiter& first, const Waiter& other);
  void report_early_exit(const Waiter& first, const Warp& leaver);
  void report_stuck_collective(const Waiter& waiter);

  Report& report_;
  const Names& names_;
};

}  // namespace kc::cpu
