#include "backends/cpu/screen/update_log.h"

#include "backends/cpu/screen/doubt.h"

namespace kc::cpu {

UpdateLog::UpdateLog(const Machine& machine, BlockQueue& queue, BlockQueue::Batch& batch,
                     bool sorts, Lessons& lessons)
    : machine_(machine),
      queue_(queue),
      batch_(batch),
      lessons_(lessons),
      by_warp_(sorts ? machine.warps_per_block() : 0) {}

void UpdateLog::add(const Warp& warp, const Access& access) {
  const OpInfo& info = *access.op->info;
  std::vector<DeferredUpdate>& updates = by_warp_.empty() ? batch_.updates : by_warp_[warp.index];
  for (const int lane : machine_.turns(access)) {
    updates.push_back({info.update, access.array->data + access.offset_of(lane),
                       warp.value(info.inputs[1], lane)});
  }
  if (by_warp_.empty()) return flush_if_long();
  unsorted_ += std::popcount(access.lanes);
  if (unsorted_ < BlockQueue::kMostUpdates) return;
  lessons_.needs_turns = true;
  throw Retry{};
}

void UpdateLog::end_phase() {
  if (std::exchange(unsorted_, 0) != 0) {
    for (const std::uint8_t warp : machine_.warp_turns()) {
      batch_.updates.insert(batch_.updates.end(), by_warp_[warp].begin(), by_warp_[warp].end());
      by_warp_[warp].clear();
    }
  }
  flush_if_long();
}

void UpdateLog::flush_if_long() {
  if (batch_.updates.size() >= BlockQueue::kMostUpdates) queue_.flush(batch_);
}

}  // namespace kc::cpu
