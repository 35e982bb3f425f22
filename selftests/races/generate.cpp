#include "selftests/races/generate.h"

#include <bit>
#include <utility>

namespace kc::race_test {
namespace {

class Generator {
 public:
  explicit Generator(Dice& dice) : dice_(dice) {
    sketch_.blocks = dice_.one_of({1, 2, 2, 3});
    sketch_.block_size = dice_.one_of({2, 5, 32, 33, 40, 64, 64, 70, 96});
    warps_ = (sketch_.block_size + 31) / 32;
  }

  Sketch generate() && {
    if (dice_.percent(15)) streaming();
    for (int idioms = 1 + dice_.below(4); idioms > 0; --idioms) {
      if (idioms == 1 || dice_.percent(50))
        memory_ = dice_.one_of({Memory::global, Memory::shared});
      const auto idiom = dice_.one_of(
          {&Generator::loose_accesses, &Generator::barriers, &Generator::barriers,
           &Generator::hand_offs, &Generator::hand_offs, &Generator::locks, &Generator::copies});
      (this->*idiom)();
    }
    return std::move(sketch_);
  }

 private:
  void add(const Step& step) { sketch_.steps.push_back(step); }

  Who one_thread() {
    const int index = dice_.below(sketch_.block_size);
    return {1U << dice_.below(sketch_.blocks), 1U << index / 32, 1U << index % 32};
  }

  Who few_threads() {
    Who who = one_thread();
    if (dice_.percent(25)) who.blocks = kAll;
    if (dice_.percent(20)) who.warps = kAll;
    if (dice_.percent(25)) who.lanes |= 1U << dice_.below(4);
    return who;
  }

  std::uint32_t some_lanes() {
    return dice_.one_of({kAll, 0xffffU, 0x55555555U, dice_.bits() | 1});
  }

  Who any_threads() {
    Who who = few_threads();
    if (dice_.percent(60)) who.lanes = dice_.percent(50) ? kAll : some_lanes();
    if (dice_.percent(30)) who.warps = kAll;
    if (dice_.percent(20)) who.blocks = kAll;
    return who;
  }

  Place any_place(Memory memory, int size) {
    Place place{.memory = memory, .base = dice_.one_of({0, 0, 0, 0, 1, 2, 4, 8, 16, 132})};
    place.base -= place.base % size;
    if (dice_.percent(30)) return place;
    place.wrap = dice_.one_of({2, 7, 32, sketch_.block_size, sketch_.block_size, 320, 320});
    place.stride = dice_.one_of({1, 1, 1, 1, 2, 33, place.wrap - 1});
    place.block_stride = dice_.one_of({0, 1, sketch_.block_size, sketch_.block_size});
    place.shift = dice_.one_of({0, 0, 1, 32});
    return place;
  }

  Step any_access(Who who) {
    Step step{.who = who,
              .operation = dice_.one_of({Operation::load, Operation::store}),
              .size = dice_.one_of({1, 2, 4, 4, 4, 8, 16}),
              .generic_address = dice_.percent(15),
              .value = dice_.below(3),
              .value_varies = dice_.percent(30)};
    if (dice_.percent(15)) {
      step.strength = Strength::volatile_;
    } else if (dice_.percent(20)) {
      step.operation = dice_.one_of({Operation::load, Operation::store, Operation::tested_atomic,
                                     Operation::untested_atomic, Operation::reduction});
      step.strength = Strength::relaxed;
      step.scope = dice_.one_of({Scope::block, Scope::device, Scope::device});
      step.size = dice_.one_of({4, 4, 8});
    }
    step.place = any_place(memory_, step.size);
    return step;
  }

  /// One that is likely to need ordering after `earlier`.
  Step access_like(const Step& earlier, Who who) {
    Step step = any_access(who);
    if (step.strength <= Strength::volatile_ && dice_.percent(70)) {
      step.size = earlier.size;
      step.place = earlier.place;
      step.place.shift += dice_.below(2);
      if (earlier.operation == Operation::load) step.operation = Operation::store;
      if (earlier.strength == Strength::volatile_) step.strength = earlier.strength;
    }
    return step;
  }

  /// One to the same place for every thread, as the two sides of a hand-off need.
  Step message(Who who) {
    Step step = any_access(who);
    step.place = {.memory = memory_, .base = step.place.base};
    step.value_varies = false;
    return step;
  }

  void loose_accesses() {
    const Step first = any_access(any_threads());
    add(first);
    for (int more = 1 + dice_.below(4); more > 0; --more) {
      add(access_like(first, dice_.percent(30) ? first.who : any_threads()));
    }
  }

  /// Whole warps over consecutive elements of one size, as most kernels are.
  void streaming() {
    memory_ = dice_.one_of({Memory::global, Memory::global, Memory::shared});
    const int size = dice_.one_of({1, 4, 16});
    for (int steps = 2 + dice_.below(5); steps > 0; --steps) {
      if (dice_.percent(25)) {
        add({.action = dice_.one_of({Action::block_barrier, Action::warp_barrier})});
      }
      add({.who = dice_.percent(60) ? Who{} : any_threads(),
           .operation = dice_.one_of({Operation::load, Operation::store}),
           .place = {.memory = memory_,
                     .stride = 1,
                     .block_stride = dice_.one_of({96, 96, 96, 0}),
                     .shift = dice_.one_of({0, 0, 0, 32}),
                     .wrap = 320},
           .size = size,
           .value = dice_.below(2)});
    }
  }

  void barriers() {
    Step barrier{.action = dice_.one_of(
                     {Action::block_barrier, Action::named_barrier, Action::warp_barrier})};
    Who who = {.blocks = dice_.percent(50) ? kAll : 1};
    if (barrier.action == Action::warp_barrier) {
      barrier.who.lanes = who.lanes = some_lanes();
      who.warps = 1U << dice_.below(warps_);
    } else if (barrier.action == Action::named_barrier) {
      barrier.who.warps = who.warps = dice_.one_of({3U, 5U, 7U, 7U});
      barrier.arriving_warps = dice_.one_of({0U, 1U, 1U, 2U, 6U});
    }
    const Step first = any_access(dice_.percent(70) ? who : any_threads());
    add(first);
    for (int rounds = 1 + dice_.below(3); rounds > 0; --rounds) {
      if (dice_.percent(15)) {
        add({.action = Action::exit, .who = {kAll, few_threads().warps, some_lanes()}});
      }
      add(barrier);
      if (barrier.action == Action::warp_barrier && dice_.percent(50)) {
        barrier.who.lanes = some_lanes();
      }
      if (barrier.arriving_warps != 0 && dice_.percent(50)) {
        add(access_like(first, {who.blocks, barrier.arriving_warps, 1}));
      }
      Who next = who;
      next.warps &= ~barrier.arriving_warps;
      add(access_like(first, dice_.percent(70) ? next : any_threads()));
    }
  }

  Place new_flag(bool within_block) {
    return {.memory = within_block && dice_.percent(50) ? Memory::shared : Memory::global,
            .base = kDataBytes + 4 * flags_++};
  }

  /// An access to a flag that orders, by its mark or with a fence on the proper side.
  void add_ordering(Step step, Strength mark, Scope scope) {
    step.scope = scope;
    step.strength = mark;
    if (dice_.percent(35)) return add(step);
    const bool can_be_volatile =
        step.operation <= Operation::store && step.place.memory == Memory::global;
    step.strength = can_be_volatile && dice_.percent(40) ? Strength::volatile_ : Strength::relaxed;
    const Step fence{
        .action = Action::fence, .who = step.who, .scope = scope, .value = dice_.below(2)};
    if (mark == Strength::release) add(fence);
    add(step);
    if (mark == Strength::acquire) add(fence);
  }

  Scope scope_for(bool within_block) {
    return within_block && dice_.percent(60) ? Scope::block : Scope::device;
  }

  /// Puts a barrier between a thread and some of its block, and returns those.
  Who neighbours(Who who) {
    add({.action = Action::block_barrier});
    return {.blocks = who.blocks, .warps = one_thread().warps, .lanes = few_threads().lanes};
  }

  void hand_offs() {
    Who from = few_threads();
    const Step first = message(from);
    add(first);
    for (int links = dice_.one_of({1, 1, 2, 3}); links > 0; --links) {
      if (dice_.percent(20)) from = neighbours(from);
      Who to = dice_.percent(60) ? one_thread() : few_threads();
      if (memory_ == Memory::shared && dice_.percent(70)) to.blocks = from.blocks;
      const bool within_block = to.blocks == from.blocks && from.blocks != kAll;
      const Place flag = new_flag(within_block);
      const Scope scope = scope_for(within_block);
      add_ordering({.action = Action::signal,
                    .who = from,
                    .operation = dice_.one_of({Operation::store, Operation::untested_atomic,
                                               Operation::reduction, Operation::tested_atomic}),
                    .place = flag},
                   Strength::release, scope);
      add_ordering(
          {.action = Action::await,
           .who = to,
           .operation = dice_.one_of({Operation::load, Operation::load, Operation::tested_atomic}),
           .place = flag},
          Strength::acquire, scope);
      // With more readers, one could miss the flag and spin for ever.
      const bool is_alone = std::has_single_bit(to.blocks) && std::has_single_bit(to.warps) &&
                            std::has_single_bit(to.lanes);
      if (is_alone && dice_.percent(30)) {
        add({.who = to, .operation = Operation::store, .place = flag});
      }
      from = dice_.percent(20) ? neighbours(to) : to;
      if (links == 1 || dice_.percent(30)) add(access_like(first, from));
    }
  }

  void locks() {
    const bool within_block = dice_.percent(40);
    const Place flag = new_flag(within_block);
    const Scope scope = scope_for(within_block);
    const Step first = message({});
    for (int sections = 1 + dice_.below(3); sections > 0; --sections) {
      Who who = few_threads();
      if (within_block) who.blocks = 1;
      add_ordering({.action = Action::lock,
                    .who = who,
                    .operation = Operation::tested_atomic,
                    .place = flag},
                   Strength::acquire, scope);
      for (int more = 1 + dice_.below(2); more > 0; --more) add(access_like(first, who));
      add_ordering({.action = Action::unlock,
                    .who = who,
                    .operation = dice_.one_of({Operation::store, Operation::untested_atomic}),
                    .place = flag},
                   Strength::release, scope);
    }
  }

  void copies() {
    memory_ = Memory::shared;
    Step copy{.action = Action::copy, .who = any_threads(), .operation = Operation::store};
    copy.size = dice_.one_of({4, 8, 16});
    copy.place = any_place(Memory::shared, copy.size);
    const Step first = copy;
    const int groups = 1 + dice_.below(3);
    for (int group = 0; group < groups; ++group) {
      copy.source = any_place(dice_.percent(70) ? Memory::input : Memory::global, copy.size);
      add(copy);
      if (dice_.percent(85)) add({.action = Action::commit});
      copy.place.base += 1024;
    }
    add({.action = dice_.one_of({Action::wait_group, Action::wait_group, Action::wait_all}),
         .pending_groups = dice_.below(groups)});
    if (dice_.percent(60)) add({.action = Action::block_barrier});
    Step use = access_like(first, dice_.percent(50) ? copy.who : any_threads());
    use.place.base += 1024 * dice_.below(groups);
    add(use);
  }

  Dice& dice_;
  Sketch sketch_;
  int warps_ = 1;
  int flags_ = 0;
  Memory memory_ = Memory::global;
};

}  // namespace

Sketch generate(Dice& dice) { return Generator(dice).generate(); }

}  // namespace kc::race_test
