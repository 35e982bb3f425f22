#include "backends/cpu/decode/call_stack.h"

#include <algorithm>

#include "backends/cpu/decode/accesses.h"
#include "backends/cpu/decode/liveness.h"
#include "backends/cpu/instructions/control.h"

namespace kc::cpu {
namespace {

// Eight times CUDA's default, since frames here are not as tight as ptxas makes them.
constexpr std::uint64_t kStackBytes = 8 << 10;

constexpr std::uint64_t aligned(std::uint64_t bytes) { return (bytes + 15) / 16 * 16; }

}  // namespace

CallStack::CallStack(RegisterPool& pool, VariableTable& variables)
    : pool_(pool),
      top_(pool.create(RegisterPool::Kind::shared, 64)),
      bottom_(variables.add(Space::local, {"", kStackBytes})) {}

void CallStack::start(Emitter& emitter) const {
  emitter.move(top_, emitter.literal(bottom_, kDoubleWord));
}

Register CallStack::push(Emitter& emitter, std::uint64_t bytes) const {
  const Register start = pool_.create(RegisterPool::Kind::declared, 64);
  emitter.move(start, top_);
  emitter.move(top_,
               emitter.compute("add.u64", {top_, emitter.literal(aligned(bytes), kDoubleWord)}));
  emitter.emit(check_stack, Role::query, {}, {top_}).op.immediate =
      static_cast<std::int64_t>(bottom_ + kStackBytes);
  return start;
}

void CallStack::pop(Emitter& emitter, std::uint64_t bytes) const {
  emitter.move(top_,
               emitter.compute("sub.u64", {top_, emitter.literal(aligned(bytes), kDoubleWord)}));
}

void CallStack::save_around_calls(Routine& routine, const Table& table) const {
  const std::vector<Lifetime> lifetimes = find_lifetimes(routine, pool_);
  std::uint32_t position = 0;
  for (BasicBlock& block : routine.blocks) {
    Emitter emitter(table, pool_);
    for (Instruction& instruction : block) {
      Registers live;
      for (std::size_t i = 0; instruction.may_reenter && i < lifetimes.size(); ++i) {
        if (lifetimes[i].first <= position && position < lifetimes[i].last)
          live.push_back(lifetimes[i].number);
      }
      ++position;
      const auto transfer = [&](Role role) {
        for (std::int64_t offset = 0; Register each : live) {
          each.bits = each.is_wide() ? 64 : 32;
          emit_access(emitter, role, Space::local, {top_, offset -= 8},
                      each.is_wide() ? kDoubleWord : kWord, {each});
        }
      };
      emitter.set_site(instruction.info.site);
      if (!live.empty()) push(emitter, 8 * live.size());
      transfer(Role::store);
      emitter.emit(nullptr, Role::call, {}, {}) = std::move(instruction);
      transfer(Role::load);
      if (!live.empty()) pop(emitter, 8 * live.size());
    }
    block = std::move(std::move(emitter).finish().blocks.front());
  }
}

}  // namespace kc::cpu
