#include "backends/cpu/decode/simplify.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "backends/cpu/decode/liveness.h"
#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

void erase_marked(Routine& routine) {
  for (BasicBlock& block : routine.blocks) {
    std::erase_if(block, [](const Instruction& each) { return each.op.run == nullptr; });
  }
}

}  // namespace

void remove_unread_results(Routine& routine, const RegisterPool& pool) {
  std::vector<int> reads(pool.count() - routine.first_register);
  const auto count_reads = [&](const Instruction& instruction, int change) {
    for (const Register input : instruction.info.inputs) {
      if (!pool.is_pinned(input)) reads[input.slot - routine.first_register] += change;
    }
  };
  for (const BasicBlock& block : routine.blocks) {
    for (const Instruction& instruction : block) count_reads(instruction, 1);
  }
  for (auto block = routine.blocks.rbegin(); block != routine.blocks.rend(); ++block) {
    for (auto instruction = block->rbegin(); instruction != block->rend(); ++instruction) {
      if (instruction->info.role != Role::compute) continue;
      const Register output = instruction->info.outputs[0];
      if (pool.is_pinned(output) || reads[output.slot - routine.first_register] != 0) continue;
      count_reads(*instruction, -1);
      instruction->op.run = nullptr;
    }
  }
  erase_marked(routine);
}

std::uint32_t Simplifier::hoist(const Instruction& instruction) {
  const Op& op = instruction.op;
  const OpInfo& info = instruction.info;
  if (op.run == code_.copy_narrow || op.run == code_.copy_wide) return info.inputs[0].slot;

  Computation computation{reinterpret_cast<std::uintptr_t>(op.run),
                          reinterpret_cast<std::uintptr_t>(info.inner),
                          op.immediate,
                          {}};
  for (const Register input : info.inputs) std::get<3>(computation).push_back(input.slot);
  const auto [known, is_new] = hoisted_.emplace(std::move(computation), info.outputs[0].slot);
  if (is_new) {
    pool_.make_invariant(info.outputs[0]);
    preamble_.push_back(instruction);
  }
  return known->second;
}

void Simplifier::simplify(Routine& routine) {
  remove_unread_results(routine, pool_);
  const std::vector<Lifetime> lifetimes = find_lifetimes(routine, pool_);

  std::unordered_map<std::uint32_t, std::uint32_t> replacements;
  const auto replace_inputs = [&](Instruction& instruction) {
    for (Register& input : instruction.info.inputs) {
      const auto replacement = replacements.find(input.slot);
      if (replacement != replacements.end()) input.slot = replacement->second;
    }
  };
  const auto is_invariant = [&](Register input) {
    return pool_.kind(input) == RegisterPool::Kind::invariant;
  };
  for (BasicBlock& block : routine.blocks) {
    for (Instruction& instruction : block) {
      // The one write of a hoisted register comes before all its reads, in the blocks' order too.
      replace_inputs(instruction);
      const OpInfo& info = instruction.info;
      if (info.role != Role::compute || pool_.is_pinned(info.outputs[0])) continue;
      const Lifetime& lifetime = lifetimes[info.outputs[0].slot - routine.first_register];
      if (lifetime.writes != 1 || lifetime.read_before_written ||
          !std::ranges::all_of(info.inputs, is_invariant)) {
        continue;
      }
      replacements[info.outputs[0].slot] = hoist(instruction);
      instruction.op.run = nullptr;
    }
  }
  // Only a loop with two ways in can upset that order.
  for (BasicBlock& block : routine.blocks) std::ranges::for_each(block, replace_inputs);
  erase_marked(routine);

  BasicBlock undefined;
  for (const Lifetime& lifetime : lifetimes) {
    if (!lifetime.read_before_written) continue;
    undefined.push_back({.op = {.run = undefine},
                         .info = {.role = Role::undefine,
                                  .site = lifetime.first_read_site,
                                  .outputs = {lifetime.number}}});
  }
  routine.blocks[0].insert(routine.blocks[0].begin(), undefined.begin(), undefined.end());
}

}  // namespace kc::cpu
