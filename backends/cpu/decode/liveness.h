#pragma once

#include <vector>

#include "backends/cpu/decode/register_pool.h"

namespace kc::cpu {

/// What a routine does with one of its own registers. Positions count its instructions in order.
struct Lifetime {
  Register number;
  std::uint32_t first = UINT32_MAX;  ///< The register holds nothing useful outside these two.
  std::uint32_t last = 0;
  std::uint32_t writes = 0;
  bool read_before_written = false;  ///< On some path.
  std::uint32_t first_read_site = 0;

  bool is_used() const { return first <= last; }
};

/// By register number, less `routine.first_register`. Pinned registers count as unused.
std::vector<Lifetime> find_lifetimes(const Routine& routine, const RegisterPool& pool);

/// Gives each register a slot, reusing those whose values are dead so that a warp stays in cache.
void allocate_slots(const Routine& routine, RegisterPool& pool);

}  // namespace kc::cpu
