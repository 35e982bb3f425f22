#pragma once

#include "backends/cpu/checks/convergence.h"
#include "backends/cpu/checks/definedness/register_check.h"
#include "backends/cpu/checks/pending_copies.h"
#include "backends/cpu/observers/memory_analyzer.h"
#include "backends/cpu/screen/block_array.h"
#include "backends/cpu/screen/buffer_use.h"
#include "backends/cpu/screen/update_log.h"

namespace kc::cpu {

/// What the shards of one attempt share.
struct Attempt {
  const Code& code;
  const Setup& setup;
  const Invocation& invocation;
  const ScreenPlan& plan;
  Lessons& lessons;
  const std::vector<BufferRules>& rules;  ///< By global array.
  DeviceMemory& memory;
  BlockQueue& queue;
  Machine::Solo solo;
};

/// Screens some of a launch's blocks, on one thread.
class Shard : public Observer {
 public:
  explicit Shard(const Attempt& attempt);

  /// Runs up to `most` blocks; false if none was left. Throws `Doubt`, `Retry`, `Halt` or
  /// `Cancelled`.
  bool run_batch(std::uint64_t most);
  std::optional<MemoryAnalyzer>& analyzer() { return analyzer_; }
  Touched& touched(std::size_t array) { return buffers_[array].touched; }

  void on_block_start(Block& block) override;
  void on_access(Warp& warp, const Access& access) override { on_accesses(warp, {&access, 1}); }
  void on_accesses(Warp& lead, std::span<const Access> accesses) override;
  void on_stray_access(Warp& warp, const StrayAccess& stray) override;
  void on_warp_barrier(Warp& warp, LaneMask lanes) override;
  void on_barrier(Block& block, std::uint32_t barrier) override;
  void on_copies_committed(Warp& warp) override { copies_.commit(warp); }
  void on_copies_awaited(Warp& warp, std::uint32_t groups_left) override;

 private:
  void start_phase();
  LaneMask undefined_values(const Warp& warp, const Access& access);
  void access_block_array(BlockArray& array, Warp& lead, std::span<const Access> accesses,
                          LaneMask undefined_values);
  void access_buffer(Warp& lead, std::span<const Access> accesses);

  const Attempt& attempt_;
  Machine machine_;
  // These two checks are cheap as they are. Any finding of theirs is a doubt.
  Names names_;
  Report report_;
  ConvergenceCheck convergence_;
  RegisterCheck registers_;
  std::optional<MemoryAnalyzer> analyzer_;

  MarkClock clock_;
  std::vector<BlockArray> block_arrays_;  ///< The shared ones, then the local.
  std::vector<BufferUse> buffers_;
  PendingCopies copies_;
  BlockQueue::Batch batch_;
  UpdateLog updates_;
};

}  // namespace kc::cpu
