#include "selftests/races/edit.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "selftests/races/naive_checker.h"

namespace kc::race_test {
namespace {

bool is_in_critical_section(const Sketch& sketch, int step) {
  const auto count = [&](Action action) {
    return std::ranges::count(sketch.steps.begin(), sketch.steps.begin() + step, action,
                              &Step::action);
  };
  return count(Action::lock) != count(Action::unlock);
}

bool touches_data(const Step& step) {
  return (step.action == Action::access || step.action == Action::copy) && !step.place.is_flag();
}

void mend(Sketch& sketch, StepPair race, Dice& dice) {
  const auto [first, second] = race;
  Step& step = sketch.steps[second];
  if (!touches_data(step) || dice.percent(15)) return sketch.remove(second);
  if (first != second && !is_in_critical_section(sketch, second) && dice.percent(30)) {
    sketch.steps.insert(sketch.steps.begin() + second, {.action = Action::block_barrier});
    return;
  }
  Step& changed =
      touches_data(sketch.steps[first]) && dice.percent(30) ? sketch.steps[first] : step;
  const std::vector<Thread> threads = sketch.threads_of(second);
  const Thread kept = threads[dice.below(std::ssize(threads))];
  switch (dice.below(5)) {
    case 0:
      step.who.blocks = 1U << kept.block;
      return;
    case 1:
      step.who = {1U << kept.block, 1U << kept.warp(), 1U << kept.index % 32};
      return;
    case 2:
      changed.place = {changed.place.memory, changed.place.base, 1, sketch.block_size, 0, 320};
      return;
    case 3:
      changed.place.base = 16 * dice.below(190);
      return;
    default:
      step.value = sketch.steps[first].value;
      step.value_varies = false;
  }
}

/// Every sketch that is one small mistake away.
std::vector<Sketch> mistakes_in(const Sketch& sketch, Dice& dice) {
  std::vector<Sketch> mistakes;
  for (int number = 0; number < std::ssize(sketch.steps); ++number) {
    const Step& step = sketch.steps[number];
    const auto changed = [&]() -> Step& { return mistakes.emplace_back(sketch).steps[number]; };
    if (!touches_data(step)) mistakes.emplace_back(sketch).remove(number);
    if (step.action == Action::fence || step.strength >= Strength::relaxed) {
      if (step.scope == Scope::device) changed().scope = Scope::block;
    }
    if (step.strength > Strength::relaxed) changed().strength = Strength::relaxed;
    if (step.action == Action::fence || step.action == Action::warp_barrier) {
      changed().who.lanes &= ~(1U << dice.one_of({std::countr_zero(step.who.lanes) % 32, 1, 31}));
    }
    if (step.action == Action::block_barrier) {
      changed().action = Action::warp_barrier;
      changed() = {.action = Action::named_barrier, .who = {.warps = dice.one_of({3U, 5U, 6U})}};
    }
    if (step.action == Action::named_barrier) changed().arriving_warps |= 1U << dice.below(3);
    if (step.action == Action::wait_all) changed().action = Action::wait_group;
    if (step.action == Action::wait_group) ++changed().pending_groups;
    if (step.action == Action::access && touches_data(step) && step.operation == Operation::store) {
      ++changed().value;
    }
  }
  return mistakes;
}

std::vector<Sketch> smaller_than(const Sketch& sketch) {
  std::vector<Sketch> smaller;
  for (int step = 0; step < std::ssize(sketch.steps); ++step) {
    smaller.emplace_back(sketch).remove(step);
  }
  if (sketch.blocks > 1) --smaller.emplace_back(sketch).blocks;
  for (const int size : {1, 2, 3, 32, 33, 64, 65}) {
    if (size < sketch.block_size) smaller.emplace_back(sketch).block_size = size;
  }
  for (int step = 0; step < std::ssize(sketch.steps); ++step) {
    if (!touches_data(sketch.steps[step])) continue;
    const auto changed = [&]() -> Step& { return smaller.emplace_back(sketch).steps[step]; };
    for (const std::uint32_t half : {0xffffU, 0xff00ffU, 0xf0f0f0fU, 0x33333333U, 0x55555555U}) {
      for (const auto mask : {&Who::blocks, &Who::warps, &Who::lanes}) {
        changed().who.*mask &= half;
        changed().who.*mask &= ~half;
      }
    }
    changed().place.wrap = 1;
    changed().generic_address = false;
    changed().value_varies = false;
  }
  std::erase(smaller, sketch);
  return smaller;
}

}  // namespace

Sketch repair(Sketch sketch, Dice& dice) {
  for (;;) {
    const std::set<StepPair> races = find_races(sketch).possible;
    if (races.empty()) return sketch;
    mend(sketch, *races.begin(), dice);
  }
}

Sketch weaken(const Sketch& sketch, Dice& dice) {
  const std::vector<Sketch> mistakes = mistakes_in(sketch, dice);
  if (mistakes.empty()) return sketch;
  for (int tries = 1;; ++tries) {
    const Sketch& mistake = mistakes[dice.below(std::ssize(mistakes))];
    if (tries == 5 || !find_races(mistake).certain.empty()) return mistake;
  }
}

Sketch shrink(Sketch sketch, const std::function<bool(const Sketch&)>& fails) {
  for (;;) {
    const std::vector<Sketch> smaller = smaller_than(sketch);
    const auto found = std::ranges::find_if(smaller, fails);
    if (found == smaller.end()) return sketch;
    sketch = *found;
  }
}

}  // namespace kc::race_test
