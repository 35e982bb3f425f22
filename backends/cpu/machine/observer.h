#pragma once

#include <string>

#include "backends/cpu/machine/block.h"

namespace kc::cpu {

/// Why a launch ended early. The machine's state is as it was at that moment.
struct Halt {
  enum class Reason {
    trap,
    failed_assertion,
    misaligned,    ///< With `stray`.
    invalid,       ///< An operand that hardware would fault on.
    partial_warp,  ///< At a matrix instruction.
    deadlock,      ///< In the block of `warp`.
    out_of_budget,
    out_of_time,
  };

  Reason reason;
  const Warp* warp;
  const Op* op = nullptr;
  LaneMask lanes = 0;
  std::string text;  ///< The assertion's condition, or what was invalid.
  StrayAccess stray{};
};

/// As the groups that a wait for asynchronous copies leaves: none, not even the open one.
inline constexpr std::uint32_t kEvenUncommitted = UINT32_MAX;

/// Watches one launch. Events are valid only during the call, and each comes before its effect.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_block_start(Block&) {}
  virtual void on_block_end(Block&) {}
  /// Only for warps that are watched. An observer may start or stop that in any event.
  virtual void on_step(Warp&, const Op&) {}
  virtual void on_access(Warp&, const Access&) {}
  /// One for each of a gang's first warps, all to one array, and all before any has its effect.
  virtual void on_accesses(Warp& lead, std::span<const Access> accesses) {
    for (Warp* warp = &lead; const Access& access : accesses) {
      on_access(*std::exchange(warp, warp->follower), access);
    }
  }
  virtual void on_stray_access(Warp&, const StrayAccess&) {}
  /// At a conditional branch of the PTX, which a guard on another instruction is not.
  virtual void on_branch(Warp&, const Op&, bool /*diverges*/) {}
  virtual void on_fence(Warp&, const Op&) {}
  virtual void on_copies_committed(Warp&) {}
  /// The active lanes' asynchronous copies are complete, but for their latest groups.
  virtual void on_copies_awaited(Warp&, std::uint32_t /*groups_left*/) {}
  /// `lanes` executed a collective whose member mask leaves them out.
  virtual void on_outside_mask(Warp&, const Op&, LaneMask /*lanes*/) {}
  /// `lanes` have met at `bar.warp.sync`, or were in its mask and had exited.
  virtual void on_warp_barrier(Warp&, LaneMask /*lanes*/) {}
  /// The warp has arrived at a barrier that it will not wait for.
  virtual void on_barrier_arrival(Warp&, std::uint32_t /*barrier*/) {}
  /// The barrier is complete. The paths of the waiting warps are still at their ops. None is
  /// waiting if all the block's threads have come to one op in lockstep.
  virtual void on_barrier(Block&, std::uint32_t /*barrier*/) {}
  virtual void on_halt(const Halt&) {}
  /// Every thread has exited.
  virtual void on_completion() {}
};

}  // namespace kc::cpu
