#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "backends/cpu/decode/register_pool.h"

namespace kc::cpu {

/// Removes the computations whose results nothing reads.
void remove_unread_results(Routine& routine, const RegisterPool& pool);

/// Takes out of routines what they need not do for every block.
class Simplifier {
 public:
  Simplifier(RegisterPool& pool, const Code& code) : pool_(pool), code_(code) {}

  /// The routine's blocks must be in order. Also gives an undefined value to each register that
  /// it may read before writing.
  void simplify(Routine& routine);

  /// What was taken out, to run once for a launch.
  std::vector<Instruction>& preamble() { return preamble_; }

 private:
  using Computation =
      std::tuple<std::uintptr_t, std::uintptr_t, std::int64_t, std::vector<std::uint32_t>>;

  /// The invariant register that has the instruction's result.
  std::uint32_t hoist(const Instruction& instruction);

  RegisterPool& pool_;
  const Code& code_;
  std::vector<Instruction> preamble_;
  std::map<Computation, std::uint32_t> hoisted_;
};

}  // namespace kc::cpu
