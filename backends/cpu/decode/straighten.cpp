#include "backends/cpu/decode/straighten.h"

#include <algorithm>
#include <iterator>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {

void join_straight_blocks(Routine& routine) {
  const auto predecessors = predecessors_in(routine);
  std::vector<std::int32_t> place(routine.blocks.size());
  std::vector<BasicBlock> joined;
  for (int index = 0; index < std::ssize(routine.blocks); ++index) {
    BasicBlock& block = routine.blocks[index];
    if (predecessors[index] == std::vector{index - 1} && joined.back().back().op.run == jump) {
      joined.back().pop_back();
      std::ranges::move(block, std::back_inserter(joined.back()));
    } else {
      joined.push_back(std::move(block));
    }
    place[index] = static_cast<std::int32_t>(joined.size()) - 1;
  }
  for (BasicBlock& block : joined) {
    for (std::int32_t& target : successors(block)) target = place[target];
  }
  routine.blocks = std::move(joined);
}

}  // namespace kc::cpu
