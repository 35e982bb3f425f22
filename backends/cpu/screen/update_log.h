#pragma once

#include "backends/cpu/machine/machine.h"
#include "backends/cpu/screen/block_queue.h"
#include "backends/cpu/screen/plan.h"

namespace kc::cpu {

/// Collects the atomics on global memory of one thread's batch, in the order in which warps that
/// took turns would have made them.
class UpdateLog {
 public:
  UpdateLog(const Machine& machine, BlockQueue& queue, BlockQueue::Batch& batch, bool sorts,
            Lessons& lessons);

  void add(const Warp& warp, const Access& access);
  /// At a barrier, and at the end of a block.
  void end_phase();

 private:
  void flush_if_long();

  const Machine& machine_;
  BlockQueue& queue_;
  BlockQueue::Batch& batch_;
  Lessons& lessons_;
  std::vector<std::vector<DeferredUpdate>> by_warp_;  ///< Empty unless it sorts.
  std::size_t unsorted_ = 0;
};

}  // namespace kc::cpu
