#include "backends/cpu/screen/block_queue.h"

#include <utility>

namespace kc::cpu {
namespace {

void apply(std::vector<DeferredUpdate>& updates) {
  for (const auto& [update, at, operand] : updates) update(at, operand);
  updates.clear();
}

}  // namespace

BlockQueue::BlockQueue(const Setup& setup, bool order_matters)
    : order_matters_(order_matters),
      schedule_(setup.options.seed, setup.launch.grid.product(), setup.warps_per_block()),
      left_(setup.launch.grid.product()) {}

bool BlockQueue::take(Batch& batch, std::uint64_t most) {
  batch.blocks.clear();
  const std::scoped_lock lock(schedule_mutex_);
  while (batch.blocks.size() < most && !is_abandoned_) {
    const std::optional<std::uint64_t> number = schedule_.next_block();
    if (!number) break;
    batch.blocks.push_back(*number);
  }
  if (batch.blocks.empty()) return false;
  left_ -= batch.blocks.size();
  batch.rank = taken_++;
  return true;
}

void BlockQueue::flush(Batch& batch) {
  if (batch.updates.empty()) return;
  std::unique_lock lock(updates_mutex_);
  advanced_.wait(lock, [&] { return !order_matters_ || applied_ == batch.rank || is_abandoned_; });
  apply(batch.updates);
}

void BlockQueue::finish(Batch& batch) {
  if (!order_matters_) return flush(batch);
  std::unique_lock lock(updates_mutex_);
  advanced_.wait(
      lock, [&] { return applied_ == batch.rank || held_count_ < kMostUpdates || is_abandoned_; });
  if (applied_ != batch.rank) {
    held_count_ += batch.updates.size();
    held_[batch.rank] = std::exchange(batch.updates, {});
    return;
  }
  apply(batch.updates);
  for (++applied_; !held_.empty() && held_.begin()->first == applied_; ++applied_) {
    held_count_ -= held_.begin()->second.size();
    apply(held_.begin()->second);
    held_.erase(held_.begin());
  }
  advanced_.notify_all();
}

void BlockQueue::abandon() {
  const std::scoped_lock lock(updates_mutex_);
  is_abandoned_ = true;
  advanced_.notify_all();
}

}  // namespace kc::cpu
