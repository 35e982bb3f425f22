#pragma once

#include "backends/cpu/checks/races/access_kinds.h"
#include "backends/cpu/checks/report.h"

namespace kc::cpu {

struct Race {
  struct Side {
    AccessKind kind;
    std::uint64_t block;
    int thread;
  };

  Side earlier;
  Side later;
  const Access* access;  ///< The later one.
  std::uint64_t offset;
  bool is_in_flight;  ///< The earlier one is a copy that nobody has waited for.
  bool was_released;  ///< Only the later one's fence is missing.
};

void report_race(Report& report, const Race& race);

}  // namespace kc::cpu
