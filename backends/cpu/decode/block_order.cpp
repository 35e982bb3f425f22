#include "backends/cpu/decode/block_order.h"

#include <algorithm>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

constexpr int kNone = -1;

void skip_empty_blocks(Routine& routine) {
  constexpr int kMaxHops = 16;  // A chain of jumps may be a cycle.
  const auto only_jumps = [&](int block) {
    return routine.blocks[block].size() == 1 && routine.blocks[block].back().op.run == jump;
  };
  for (BasicBlock& block : routine.blocks) {
    for (std::int32_t& target : successors(block)) {
      for (int hop = 0; hop < kMaxHops && only_jumps(target); ++hop) {
        target = successors(routine.blocks[target])[0];
      }
    }
  }
}

void rearrange(Routine& routine, const std::vector<int>& order) {
  std::vector<int> place(routine.blocks.size());
  std::vector<BasicBlock> blocks;
  for (const int block : order) {
    place[block] = static_cast<int>(blocks.size());
    blocks.push_back(std::move(routine.blocks[block]));
  }
  for (BasicBlock& block : blocks) {
    for (std::int32_t& target : successors(block)) target = place[target];
  }
  routine.blocks = std::move(blocks);
}

std::vector<int> reverse_postorder(const Routine& routine) {
  std::vector<int> order;
  std::vector<bool> seen(routine.blocks.size());
  std::vector<std::pair<int, std::size_t>> stack{{0, 0}};
  while (!stack.empty()) {
    auto& [block, next] = stack.back();
    const auto& targets = successors(routine.blocks[block]);
    if (next == targets.size()) {
      order.push_back(block);
      stack.pop_back();
    } else if (const int target = targets[next++]; !seen[target]) {
      seen[target] = true;
      stack.emplace_back(target, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

// For blocks in reverse postorder: the header of the innermost other loop that each is in.
std::vector<int> enclosing_headers(const std::vector<std::vector<int>>& predecessors) {
  std::vector<int> header_of(predecessors.size(), kNone);
  std::vector<int> outermost(predecessors.size(), kNone);
  for (int header = static_cast<int>(predecessors.size()) - 1; header >= 0; --header) {
    std::vector<int> pending = predecessors[header];
    while (!pending.empty()) {
      const int start = pending.back();
      pending.pop_back();
      int block = start;
      while (outermost[block] != kNone) block = outermost[block];
      if (block != start) outermost[start] = block;
      if (block <= header) continue;
      header_of[block] = outermost[block] = header;
      pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
  return header_of;
}

// Without it, lanes that `continue` would start the next round while others finish this one.
std::optional<int> add_latch(Routine& routine, int header, const std::vector<int>& predecessors,
                             const std::vector<int>& header_of) {
  std::vector<int> back_edges;
  std::ranges::copy_if(predecessors, std::back_inserter(back_edges),
                       [&](int from) { return from >= header; });
  if (back_edges.empty()) return std::nullopt;
  const int only = back_edges.front();
  const auto loops_itself = [&] {
    return std::ranges::count(successors(routine.blocks[only]), only) != 0;
  };
  if (back_edges.size() == 1 &&
      (only == header || (header_of[only] == header && !loops_itself()))) {
    return std::nullopt;
  }

  const int latch = static_cast<int>(routine.blocks.size());
  for (const int from : back_edges) {
    std::ranges::replace(successors(routine.blocks[from]), header, latch);
  }
  const std::uint32_t site = routine.blocks[only].back().info.site;
  routine.blocks.push_back(
      {{.op = {.run = jump}, .info = {.role = Role::control, .site = site, .targets = {header}}}});
  return latch;
}

}  // namespace

void order_blocks(Routine& routine) {
  skip_empty_blocks(routine);
  rearrange(routine, reverse_postorder(routine));

  const auto predecessors = predecessors_in(routine);
  const std::vector<int> header_of = enclosing_headers(predecessors);
  const int count = static_cast<int>(routine.blocks.size());
  std::vector<std::vector<int>> members(count);
  for (int block = 1; block < count; ++block) {
    members[header_of[block] == kNone ? 0 : header_of[block]].push_back(block);
  }
  for (int block = 1; block < count; ++block) {
    if (const auto latch = add_latch(routine, block, predecessors[block], header_of)) {
      members[block].push_back(*latch);
    }
  }

  std::vector<int> order;
  for (std::vector<int> stack{0}; !stack.empty();) {
    const int block = order.emplace_back(stack.back());
    stack.pop_back();
    if (block < count) stack.insert(stack.end(), members[block].rbegin(), members[block].rend());
  }
  rearrange(routine, order);
}

}  // namespace kc::cpu
