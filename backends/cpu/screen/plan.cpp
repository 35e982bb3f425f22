#include "backends/cpu/screen/plan.h"

#include <algorithm>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

// In shared memory, a volatile access counts as a plain one.
bool is_plain_in_shared(const Op& op) {
  return op.info->ordering.strength == Ordering::Strength::is_volatile && op.space == Space::shared;
}

bool can_be_screened(const Op& op) {
  const OpInfo& info = *op.info;
  if (op.run == fence || info.is_mbarrier || info.only_arrives || info.ordering.acquires ||
      op.run == read_clock || op.run == give_way) {
    return false;
  }
  return info.role != Role::store || !info.ordering.is_strong() || is_plain_in_shared(op);
}

bool may_be_in(Space space, const Op& op) {
  return op.space == space || op.space == Space::generic;
}

struct Atomics {
  bool are_read = false;
  bool commute = true;
};

Atomics atomics_in(Space space, const Code& code) {
  Atomics atomics;
  Handler operation = nullptr;
  for (const Op& op : code.ops) {
    const OpInfo& info = *op.info;
    // A strong load counts as an atomic that changes nothing.
    if (!info.ordering.is_strong() || is_plain_in_shared(op) || !may_be_in(space, op)) continue;
    if (operation == nullptr) operation = op.run;
    atomics.are_read |= !info.is_reduction || info.update == nullptr;
    atomics.commute &= info.is_reduction && info.commutes && op.run == operation;
  }
  return atomics;
}

}  // namespace

std::optional<ScreenPlan> ScreenPlan::of(const Code& code) {
  if (code.has_handoffs || code.has_block_atomics ||
      !std::ranges::all_of(code.ops, can_be_screened))
    return std::nullopt;

  const Atomics shared = atomics_in(Space::shared, code);
  const Atomics global = atomics_in(Space::global, code);
  ScreenPlan plan{.order_matters = !shared.commute || !global.commute,
                  .allows_lockstep = shared.commute && !global.are_read,
                  .allows_deferring = !global.are_read};
  for (const Op& op : code.ops) {
    plan.has_copies |= op.info->is_async;
    const bool writes = op.info->role == Role::store || op.info->role == Role::atomic;
    if (writes && may_be_in(Space::global, op))
      plan.narrowest_global_write = std::min<std::uint32_t>(plan.narrowest_global_write, op.size);
  }
  return plan;
}

}  // namespace kc::cpu
