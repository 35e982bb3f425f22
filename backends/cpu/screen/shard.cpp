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
  if (attempt.setup.options.analyzes_memory)
    machine_.add_observer(analyzer_.emplace(machine_, names_));
  buffers_.reserve(attempt.rules.size());
  for (const BufferRules& rules : attempt.rules) {
    buffers_.emplace_back(rules, attempt.lessons.of(Space::global, buffers_.size()));
  }
}

bool Shard::run_batch(std::uint64_t most) {
  if (!attempt_.queue.take(batch_, most)) return false;
  if (analyzer_) analyzer_->set_rank(batch_.rank);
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
  // Copies that the last block never waited for have left marks that do not expire.
  copies_.for_each([&](const Access& store, std::uint64_t /*tag*/) {
    land_copy(block_arrays_[store.array->index], clock_, block.warps.front(), store);
  });
  copies_.clear();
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

void Shard::on_stray_access(Warp& /*warp*/, const StrayAccess& stray) {
  const Array* const array = stray.array;
  if (array == nullptr || array->space != Space::global || array->is_writable ||
      array->index >= attempt_.code.variables_in(Space::global).size()) {
    throw Doubt{};
  }
  attempt_.lessons.of(Space::global, array->index).is_written = true;
  throw Retry{};
}

void Shard::on_copies_awaited(Warp& warp, std::uint32_t groups_left) {
  copies_.await(warp, groups_left, [&](const Access& landed, std::uint64_t /*tag*/) {
    land_copy(block_arrays_[landed.array->index], clock_, warp, landed);
  });
}

// The lanes that give memory undefined bits. An atomic's output then counts as written.
LaneMask Shard::undefined_values(const Warp& warp, const Access& access) {
  const OpInfo& info = *access.op->info;
  RegisterShadow& registers = registers_.registers_of(warp);
  LaneMask lanes = 0;
  for (const Register input : info.inputs) lanes |= registers.undefined_lanes(input, access.lanes);
  for (const Register output : info.outputs) registers.define(output, access.lanes);
  return lanes;
}

void Shard::access_block_array(BlockArray& array, Warp& lead, std::span<const Access> accesses,
                               LaneMask undefined_values) {
  const Op& op = *accesses.front().op;
  UndefinedLanes undefined{undefined_values};
  const bool loads_undefined = screen_block_array(array, clock_, lead, accesses, undefined);
  if (analyzer_) array.memory->has_quiet_loads = false;
  if (!loads_undefined && !op.info->is_async) return;

  Warp* warp = &lead;
  for (std::size_t i = 0; i < accesses.size(); ++i, warp = warp->follower) {
    if (op.info->is_async) {
      copies_.start(*warp, accesses[i], 0);
    } else if (undefined[i] != 0) {
      registers_.undefine_outputs(*warp, op, undefined[i]);
      machine_.start_watching(*warp);
    }
  }
}

void Shard::access_buffer(Warp& lead, std::span<const Access> accesses) {
  const Access& first = accesses.front();
  const OpInfo& info = *first.op->info;
  // A copy reads its source until it lands.
  if (info.is_async && first.array->is_writable) throw Doubt{};
  screen_buffer(buffers_[first.array->index], clock_, lead, accesses);
  if (info.role != Role::atomic || !attempt_.solo.defers_atomics) return;
  for (const Warp* warp = &lead; const Access& access : accesses) {
    updates_.add(*std::exchange(warp, warp->follower), access);
  }
}

void Shard::on_accesses(Warp& lead, std::span<const Access> accesses) {
  const Access& first = accesses.front();
  const Array& array = *first.array;
  // A watched warp has no followers. Only plain stores to a block's own arrays may be undefined.
  const LaneMask undefined = lead.is_watched ? undefined_values(lead, first) : 0;
  if (undefined != 0 && (array.space == Space::global || first.op->info->role != Role::store))
    throw Doubt{};
  if (array.space == Space::global) return access_buffer(lead, accesses);
  if (array.space != Space::shared && array.space != Space::local) return;
  const std::size_t first_of_space =
      array.space == Space::shared ? 0 : attempt_.setup.shared_sizes.size();
  access_block_array(block_arrays_[first_of_space + array.index], lead, accesses, undefined);
}

}  // namespace kc::cpu
