#include "backends/cpu/decode/strong_reads.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace kc::cpu {
namespace {

bool is_strong_read(const OpInfo& info) {
  return info.ordering.is_strong() && !info.outputs.empty();
}

bool computes(const OpInfo& info) {
  return info.role == Role::compute || info.role == Role::divide;
}

// The inputs that the instruction compares, or passes on to where they may be compared.
std::span<const Register> tested_by(const Instruction& instruction, const RegisterPool& pool) {
  const OpInfo& info = instruction.info;
  const std::span<const Register> inputs(info.inputs.data(), info.inputs.size());
  if (computes(info)) {
    return info.outputs[0].bits == 1 || pool.is_pinned(info.outputs[0]) ? inputs : inputs.first(0);
  }
  if (info.role != Role::load && info.role != Role::store && info.role != Role::atomic)
    return inputs;
  const Space space = instruction.op.space;
  const bool may_be_global =
      space == Space::global || (space == Space::generic && info.ordering.is_strong());
  return may_be_global ? inputs.first(0) : inputs.subspan(1);
}

}  // namespace

void classify_strong_reads(Routine& routine, const RegisterPool& pool) {
  std::vector<OpInfo*> strong_reads;
  for (BasicBlock& block : routine.blocks) {
    for (Instruction& instruction : block) {
      if (is_strong_read(instruction.info)) strong_reads.push_back(&instruction.info);
    }
  }
  if (strong_reads.empty()) return;

  std::unordered_set<std::uint32_t> used;
  std::unordered_multimap<std::uint32_t, std::uint32_t> computed_from;
  std::vector<std::uint32_t> pending;
  for (const BasicBlock& block : routine.blocks) {
    for (const Instruction& instruction : block) {
      for (const Register input : instruction.info.inputs) {
        used.insert(input.slot);
        if (computes(instruction.info))
          computed_from.emplace(instruction.info.outputs[0].slot, input.slot);
      }
      for (const Register input : tested_by(instruction, pool)) pending.push_back(input.slot);
    }
  }
  std::unordered_set<std::uint32_t> tested;
  while (!pending.empty()) {
    const std::uint32_t number = pending.back();
    pending.pop_back();
    if (!tested.insert(number).second) continue;
    const auto [first, last] = computed_from.equal_range(number);
    for (auto each = first; each != last; ++each) pending.push_back(each->second);
  }

  for (OpInfo* const info : strong_reads) {
    const auto has_output_in = [&](const std::unordered_set<std::uint32_t>& registers) {
      return std::ranges::any_of(info->outputs,
                                 [&](Register output) { return registers.contains(output.slot); });
    };
    info->is_tested = has_output_in(tested);
    info->is_reduction =
        info->role == Role::atomic && !info->ordering.acquires && !has_output_in(used);
  }
}

}  // namespace kc::cpu
