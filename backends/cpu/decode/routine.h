#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/machine/op.h"

namespace kc::cpu {

/// An op whose registers and targets are still numbers.
struct Instruction {
  Op op;
  OpInfo info;
  const ptx::Function* callee = nullptr;  ///< Of a direct call.
  bool may_reenter = false;  ///< Of a call: this function may run again before it returns.
};

/// The last instruction, and no other, has `Role::control` and may have targets.
using BasicBlock = std::vector<Instruction>;

/// A function on its way to being code. It starts at the first block, which nothing jumps to.
struct Routine {
  std::vector<BasicBlock> blocks;
  std::uint32_t first_register = 0;  ///< Its own registers are numbered from here.
};

inline std::vector<std::int32_t>& successors(BasicBlock& block) {
  return block.back().info.targets;
}
inline const std::vector<std::int32_t>& successors(const BasicBlock& block) {
  return block.back().info.targets;
}

inline std::vector<std::vector<int>> predecessors_in(const Routine& routine) {
  std::vector<std::vector<int>> predecessors(routine.blocks.size());
  for (int from = 0; const BasicBlock& block : routine.blocks) {
    for (const int to : successors(block)) predecessors[to].push_back(from);
    ++from;
  }
  return predecessors;
}

}  // namespace kc::cpu
