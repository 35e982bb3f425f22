#include "backends/cpu/decode/strong_reads.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace kc::cpu {
namespace {

using Numbers = std::unordered_set<std::uint32_t>;

bool is_strong_read(const OpInfo& info) {
  return info.ordering.is_strong() && !info.outputs.empty();
}

bool computes(const OpInfo& info) {
  return info.role == Role::compute || info.role == Role::divide;
}

// The inputs that the instruction passes on to where we lose sight of them.
std::span<const Register> passed_on_by(const Instruction& instruction, const RegisterPool& pool) {
  const OpInfo& info = instruction.info;
  const std::span<const Register> inputs(info.inputs.data(), info.inputs.size());
  if (info.role == Role::control) return {};
  if (computes(info)) return pool.is_pinned(info.outputs[0]) ? inputs : inputs.first(0);
  if (info.role != Role::load && info.role != Role::store && info.role != Role::atomic)
    return inputs;
  const Space space = instruction.op.space;
  const bool may_be_global =
      space == Space::global || (space == Space::generic && info.ordering.is_strong());
  return may_be_global ? inputs.first(0) : inputs.subspan(1);
}

// By block: whether its jump goes round a loop again, or leaves one. Loops are in one piece.
std::vector<bool> find_loop_tests(const Routine& routine) {
  std::vector<bool> tests(routine.blocks.size());
  std::vector<std::pair<int, int>>
      loops;  // Those around the current block, by first and last block.
  for (int block = static_cast<int>(routine.blocks.size()) - 1; block >= 0; --block) {
    while (!loops.empty() && loops.back().first > block) loops.pop_back();
    for (const int target : successors(routine.blocks[block])) {
      if (target <= block) loops.emplace_back(target, block);
    }
    tests[block] = !loops.empty() &&
                   std::ranges::any_of(successors(routine.blocks[block]),
                                       [&](int target) { return target > loops.back().second; });
  }
  return tests;
}

// Adds every register that those in `numbers` are computed from.
void add_sources(Numbers& numbers,
                 const std::unordered_multimap<std::uint32_t, std::uint32_t>& computed_from) {
  for (std::vector<std::uint32_t> pending(numbers.begin(), numbers.end()); !pending.empty();) {
    const auto [first, last] = computed_from.equal_range(pending.back());
    pending.pop_back();
    for (auto each = first; each != last; ++each) {
      if (numbers.insert(each->second).second) pending.push_back(each->second);
    }
  }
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

  const std::vector<bool> loop_tests = find_loop_tests(routine);
  Numbers used;
  Numbers tested;
  Numbers awaited;
  std::unordered_multimap<std::uint32_t, std::uint32_t> computed_from;
  for (std::size_t block = 0; block < routine.blocks.size(); ++block) {
    for (const Instruction& instruction : routine.blocks[block]) {
      const OpInfo& info = instruction.info;
      for (const Register input : info.inputs) {
        used.insert(input.slot);
        if (computes(info)) computed_from.emplace(info.outputs[0].slot, input.slot);
        if (info.role == Role::control || (computes(info) && info.outputs[0].bits == 1))
          tested.insert(input.slot);
        if (info.role == Role::control && loop_tests[block]) awaited.insert(input.slot);
      }
      for (const Register input : passed_on_by(instruction, pool)) awaited.insert(input.slot);
    }
  }
  add_sources(tested, computed_from);
  add_sources(awaited, computed_from);

  for (OpInfo* const info : strong_reads) {
    const auto has_output_in = [&](const Numbers& numbers) {
      return std::ranges::any_of(info->outputs,
                                 [&](Register output) { return numbers.contains(output.slot); });
    };
    info->is_awaited = has_output_in(awaited);
    info->is_tested = info->is_awaited || has_output_in(tested);
    info->is_reduction =
        info->role == Role::atomic && !info->ordering.acquires && !has_output_in(used);
  }
}

}  // namespace kc::cpu
