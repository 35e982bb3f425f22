#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "backends/cpu/machine/op.h"
#include "backends/cpu/machine/schedule.h"
#include "backends/cpu/machine/setup.h"

namespace kc::cpu {

/// One lane's atomic on global memory, which is yet to be applied.
struct DeferredUpdate {
  Update update;
  std::byte* at;
  std::uint64_t operand;
};

/// Hands out a launch's blocks to threads in the schedule's order, and applies their atomics in
/// that order, so that outputs do not depend on the threads.
class BlockQueue {
 public:
  /// Consecutive blocks of the schedule.
  struct Batch {
    std::uint64_t rank = 0;
    std::vector<std::uint64_t> blocks;
    std::vector<DeferredUpdate> updates;
  };
  static constexpr std::size_t kMostUpdates = 1 << 19;

  BlockQueue(const Setup& setup, bool order_matters);

  std::uint64_t blocks_left() const { return left_; }
  /// Refills `batch` with up to `most` blocks. False if there are none.
  bool take(Batch& batch, std::uint64_t most);
  /// Takes the batch's updates. It waits while too many are held up by an earlier batch.
  void finish(Batch& batch);
  /// For a batch that is still running. Where order matters, it waits for the earlier ones.
  void flush(Batch& batch);

  void abandon();
  const std::atomic<bool>& is_abandoned() const { return is_abandoned_; }

 private:
  const bool order_matters_;
  std::mutex schedule_mutex_;
  Schedule schedule_;
  std::atomic<std::uint64_t> left_;
  std::uint64_t taken_ = 0;  ///< Batches.
  std::atomic<bool> is_abandoned_ = false;

  std::mutex updates_mutex_;
  std::condition_variable advanced_;
  std::uint64_t applied_ = 0;                                  ///< Batches.
  std::map<std::uint64_t, std::vector<DeferredUpdate>> held_;  ///< By rank.
  std::size_t held_count_ = 0;
};

}  // namespace kc::cpu
