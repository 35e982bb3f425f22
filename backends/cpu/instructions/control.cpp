#include "backends/cpu/instructions/control.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>

#include "backends/cpu/machine/gang.h"
#include "backends/cpu/machine/machine.h"

namespace kc::cpu {
namespace {

template <class T>
const Op* broadcast(const Op& op, Warp& warp, T value) {
  for (const int lane : EachLane(warp.active)) warp.lanes<T>(op.slots[0])[lane] = value;
  return &op + 1;
}

// Parks each group of active lanes that share a value of the op's input.
template <class Park>
const Op* split_by_input(const Op& op, Warp& warp, Park park) {
  const Register input = op.info->inputs[0];
  warp.work += op.cost;
  for (LaneMask rest = warp.active; rest != 0;) {
    const std::uint64_t value = warp.value(input, first_lane(rest));
    LaneMask group = 0;
    for (const int lane : EachLane(rest))
      group |= warp.value(input, lane) == value ? lane_bit(lane) : 0;
    park(value, group);
    rest &= ~group;
  }
  return nullptr;
}

void prepare_call(const Op& op, Warp& warp) {
  broadcast(op, warp, static_cast<std::uint32_t>(&op + 1 - warp.machine->code().ops.data()));
  if (!op.info->in_library) warp.call_site = op.info->site;
}

}  // namespace

const Op* jump(const Op& op, Warp& lead) {
  const Op* const target = &op + op.targets[0];
  return step_each_warp(lead, [&](Warp& warp) { return warp.jump(op, target); });
}

const Op* jump_through_table(const Op& op, Warp& warp) {
  const Op* first = nullptr;
  bool diverges = false;
  split_by_input(op, warp, [&](std::uint64_t index, LaneMask lanes) {
    const std::vector<std::int32_t>& targets = op.info->targets;
    if (index >= targets.size()) {
      throw Halt{Halt::Reason::invalid, &warp, &op, lanes,
                 fmt::format("jumps to entry {} of a table of {}", index, targets.size())};
    }
    const Op* const target = &op + targets[index];
    if (first == nullptr) first = target;
    diverges |= target != first;
    warp.park_jump(op, target, lanes);
  });
  warp.machine->notify_branch(warp, op, diverges);
  return nullptr;
}

const Op* call_function(const Op& op, Warp& warp) {
  prepare_call(op, warp);
  // With no loops, calls alone can take any time, so they must be able to yield too.
  return warp.jump(op, &op + op.targets[0]);
}

const Op* call_through_pointer(const Op& op, Warp& warp) {
  const Code& code = warp.machine->code();
  prepare_call(op, warp);
  return split_by_input(op, warp, [&](std::uint64_t address, LaneMask lanes) {
    const auto entry = code.functions.find(address);
    if (entry == code.functions.end()) {
      throw Halt{Halt::Reason::invalid, &warp, &op, lanes,
                 fmt::format("calls {:#x}, which is not the address of a function", address)};
    }
    warp.park_jump(op, &code.ops[entry->second], lanes);
  });
}

const Op* check_stack(const Op& op, Warp& warp) {
  for (const int lane : EachLane(warp.active)) {
    if (warp.lanes<std::uint64_t>(op.slots[0])[lane] <= static_cast<std::uint64_t>(op.immediate))
      continue;
    throw Halt{Halt::Reason::invalid, &warp, &op, lane_bit(lane),
               "overflows its call stack\n  check that the recursion ends"};
  }
  return &op + 1;
}

const Op* check_copy_size(const Op& op, Warp& warp) {
  for (const int lane : EachLane(warp.active)) {
    const std::uint32_t bytes = warp.lanes<std::uint32_t>(op.slots[0])[lane];
    if (bytes <= op.immediate) continue;
    throw Halt{
        Halt::Reason::invalid, &warp, &op, lane_bit(lane),
        fmt::format("gives a cp.async of {0} bytes a source size of {1}\n  keep it from 0 to {0}",
                    op.immediate, bytes)};
  }
  return &op + 1;
}

const Op* return_to_caller(const Op& op, Warp& warp) {
  const Code& code = warp.machine->code();
  return split_by_input(op, warp, [&](std::uint64_t index, LaneMask lanes) {
    // A recursive function keeps it on the call stack, where the kernel can overwrite it.
    if (index == 0 || index >= code.ops.size() || code.ops[index - 1].info->role != Role::call) {
      throw Halt{
          Halt::Reason::invalid, &warp, &op, lanes,
          "returns to an address that was overwritten\n  check the indices into local arrays"};
    }
    warp.park(&code.ops[index], lanes, Path::State::ready);
  });
}

const Op* exit_threads(const Op& op, Warp& lead) {
  return step_each_warp(lead, [&](Warp& warp) -> const Op* {
    warp.work += op.cost;
    warp.live &= ~warp.active;
    warp.has_progressed = true;
    return nullptr;
  });
}

const Op* trap(const Op& op, Warp& warp) {
  throw Halt{Halt::Reason::trap, &warp, &op, warp.active};
}

const Op* with_rounding_mode(const Op& op, Warp& warp) {
  std::fesetround(static_cast<int>(op.immediate));
  const Op* const next = op.info->inner(op, warp);
  std::fesetround(FE_TONEAREST);
  return next;
}

const Op* undefine(const Op& op, Warp& warp) {
  warp.machine->watch(warp, op);
  return op.info->outputs[0].is_wide() ? broadcast<std::uint64_t>(op, warp, 0)
                                       : broadcast<std::uint32_t>(op, warp, 0);
}

// Lanes that gave way in an earlier loop may be on their way here. They may also be waiting for
// these lanes, so the wait for them is bounded.
const Op* read_active_mask(const Op& op, Warp& warp) {
  constexpr std::uint32_t kMostTurns = 256;
  // Paths join only at jumps, and those that waited are in the middle of a block.
  if (std::ranges::any_of(warp.paths, [&](const Path& path) {
        return path.state == Path::State::ready && path.at == &op;
      })) {
    warp.park(&op, warp.active, Path::State::ready);
    return nullptr;
  }
  const bool has_stragglers = std::ranges::any_of(warp.paths, [&](const Path& path) {
    return path.state == Path::State::yielded && path.at < &op;
  });
  if (has_stragglers && ++warp.turns_waited <= kMostTurns) {
    warp.park(&op, warp.active, Path::State::yielded);
    return nullptr;
  }
  warp.turns_waited = 0;
  return broadcast(op, warp, warp.active);
}

const Op* read_clock(const Op& op, Warp& warp) {
  // Fast, so that a kernel which waits for some milliseconds is not taken for a hang.
  constexpr std::uint64_t kTicksPerWork = 64;
  return broadcast(op, warp, ++warp.work * kTicksPerWork);
}

const Op* pause_before_release(const Op& op, Warp& warp) {
  warp.device_releases += op.info->ordering.scope == Scope::device ? 1 : 0;
  warp.is_pausing = true;
  warp.park(&op + 1, warp.active, Path::State::ready);
  return nullptr;
}

const Op* give_way(const Op& op, Warp& warp) {
  warp.deadline = 0;
  return &op + 1;
}

const Op* fence(const Op& op, Warp& warp) {
  warp.machine->notify<&Observer::on_fence>(warp, op);
  return &op + 1;
}

const Op* commit_copies(const Op& op, Warp& warp) {
  warp.machine->notify<&Observer::on_copies_committed>(warp);
  return &op + 1;
}

const Op* await_copies(const Op& op, Warp& warp) {
  warp.machine->notify<&Observer::on_copies_awaited>(warp,
                                                     static_cast<std::uint32_t>(op.immediate));
  return &op + 1;
}

}  // namespace kc::cpu
