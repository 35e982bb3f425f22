#include "backends/cpu/screen/shard.h"

#include "backends/cpu/screen/doubt.h"

namespace kc::cpu {

Shard::Shard(const Attempt& attempt)
    : attempt_(attempt),
      machine_(attempt.code, attempt.setup, attempt.memory),
      names_(machine_, attempt.invocation),
      report_(names_),
      convergence_(report_),
      registers_(machine_, report_),
      updates_(machine_, attempt.queue, batch_,
               attempt.plan.order_matters && attempt.solo.is_in_lockstep, attempt.lessons) {
  machine_.set_solo(attempt.solo);
  machine_.add_observer(convergence_);
  machine_.add_observer(registers_);
  machine_.add_observer(*this);
  buffers_.reserve(attempt.rules.size());
  for (const BufferRules& rules : attempt.rules) {
    buffers_.emplace_back(rules, attempt.lessons.of(Space::global, buffers_.size()));
  }
}

bool Shard::run_batch(std::uint64_t most) {
  if (!attempt_.queue.take(batch_, most)) return false;
  for (const std::uint64_t number : batch_.blocks) {
    const bool is_in_order = machine_.run_solo(number);
    if (!report_.is_empty() || !machine_.printed().empty() ||
        (!is_in_order && !attempt_.solo.is_in_lockstep))
      throw Doubt{};
    if (!is_in_order && attempt_.plan.order_matters) {
      attempt_.lessons.needs_turns = true;
      throw Retry{};
    }
    updates_.end_phase();
  }
  attempt_.queue.finish(batch_);
  return true;
}

void Shard::on_block_start(Block& block) {
  if (block_arrays_.empty()) {
    for (const Space space : {Space::shared, Space::local}) {
      for (Array& array : block.arrays[static_cast<int>(space)]) {
        block_arrays_.emplace_back(array, block.warps.size() * kWarpSize,
                                   attempt_.lessons.of(space, array.index));
      }
    }
  }
  start_phase();
  for (BlockArray& array : block_arrays_) array.defined = 0;
  for (BufferUse& use : buffers_) {
    if (use.marks_all) use.pages.start_block();
  }
  clock_.start_block();
}

void Shard::on_barrier(Block& /*block*/, std::uint32_t /*barrier*/) {
  updates_.end_phase();
  start_phase();
  clock_.pass_barrier();
}

void Shard::start_phase() {
  for (BlockArray& array : block_arrays_) array.start_phase();
  if (!clock_.is_late()) return;
  for (BlockArray& array : block_arrays_) {
    array.writes.rewind(clock_);
    array.reads.rewind(clock_);
  }
  for (BufferUse& use : buffers_) {
    use.pages.writes.rewind(clock_);
    use.pages.reads.rewind(clock_);
    use.latest_reads.clear();
  }
  clock_.rewind();
}

// A meeting of some lanes only is taken to order nothing.
void Shard::on_warp_barrier(Warp& warp, LaneMask lanes) {
  if (lanes == warp.present) clock_.pass_warp_barrier(warp.index);
}

void Shard::on_stray_access(Warp& /*warp*/, const StrayAccess& /*stray*/) { throw Doubt{}; }

// Here memory is never given an undefined value, and never gives one.
void Shard::require_defined_values(const Warp& warp, const Access& access) {
  const OpInfo& info = *access.op->info;
  RegisterShadow& registers = registers_.registers_of(warp);
  for (const Register input : info.inputs) {
    if (registers.undefined_lanes(input, access.lanes) != 0) throw Doubt{};
  }
  for (const Register output : info.outputs) registers.define(output, access.lanes);
}

void Shard::on_accesses(Warp& lead, std::span<const Access> accesses) {
  const Access& first = accesses.front();
  const Array& array = *first.array;
  if (lead.is_watched) [[unlikely]] {
    require_defined_values(lead, first);  // It has no followers.
  }
  switch (array.space) {
    case Space::shared:
      return screen_block_array(block_arrays_[array.index], clock_, lead, accesses);
    case Space::local:
      return screen_block_array(block_arrays_[attempt_.setup.shared_sizes.size() + array.index],
                                clock_, lead, accesses);
    case Space::global:
      screen_buffer(buffers_[array.index], clock_, lead, accesses);
      if (first.op->info->role != Role::atomic || !attempt_.solo.defers_atomics) return;
      for (const Warp* warp = &lead; const Access& access : accesses) {
        updates_.add(*std::exchange(warp, warp->follower), access);
      }
      return;
    default:
      return;
  }
}

}  // namespace kc::cpu
