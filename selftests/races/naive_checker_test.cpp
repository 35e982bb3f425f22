// The checker is the judge of the detector, so it is tried on cases whose answer is known.
#include "selftests/races/naive_checker.h"

#include <gmock/gmock.h>

namespace kc::race_test {
namespace {

using Pairs = std::set<StepPair>;

constexpr Who kFirst{1, 1, 1};
constexpr Who kNextLane{1, 1, 2};
constexpr Who kNextBlock{2, 1, 1};
constexpr Place kFlag{.base = kDataBytes};

Step load(Who who, Place place = {}) { return {.who = who, .place = place}; }
Step store(Who who, int value = 1, Place place = {}) {
  return {.who = who, .operation = Operation::store, .place = place, .value = value};
}
Step fence(Who who, Scope scope = Scope::device) {
  return {.action = Action::fence, .who = who, .scope = scope};
}
Step signal(Who who) {
  return {Action::signal, who, Operation::store, Strength::relaxed, Scope::device, kFlag};
}
Step await(Who who) {
  return {Action::await, who, Operation::load, Strength::relaxed, Scope::device, kFlag};
}

Pairs races_in(std::vector<Step> steps) {
  const Races races = find_races({.blocks = 2, .block_size = 2, .steps = std::move(steps)});
  EXPECT_EQ(races.certain, races.possible);
  return races.certain;
}

TEST(NaiveChecker, ComparesBytesAndValues) {
  Step last_byte = load(kNextLane, {.base = 3});
  last_byte.size = 1;
  EXPECT_EQ(races_in({store(kFirst), last_byte}), (Pairs{{0, 1}}));
  EXPECT_EQ(races_in({store(kFirst), load(kNextLane, {.base = 4})}), Pairs{});
  EXPECT_EQ(races_in({store(kFirst, 1), store(kFirst, 2), store(kNextLane, 2)}), (Pairs{{0, 2}}));
}

TEST(NaiveChecker, ABarrierOrdersOnlyItsBlock) {
  EXPECT_EQ(races_in({store(kFirst), {Action::block_barrier}, load(kNextLane), load(kNextBlock)}),
            (Pairs{{0, 3}}));
}

TEST(NaiveChecker, AHandOffNeedsBothFencesWideEnough) {
  const auto with_fences = [](Scope release, Scope acquire) {
    return races_in({store(kFirst), fence(kFirst, release), signal(kFirst), await(kNextBlock),
                     fence(kNextBlock, acquire), load(kNextBlock)});
  };
  EXPECT_EQ(with_fences(Scope::device, Scope::device), Pairs{});
  EXPECT_EQ(with_fences(Scope::block, Scope::device), (Pairs{{0, 5}}));
  EXPECT_EQ(with_fences(Scope::device, Scope::block), (Pairs{{0, 5}}));
}

TEST(NaiveChecker, SeeingAFlagOrdersOnlyTheFlag) {
  EXPECT_EQ(races_in({store(kFirst), signal(kFirst), await(kNextBlock), store(kNextBlock, 0, kFlag),
                      load(kNextBlock)}),
            (Pairs{{0, 4}}));
}

TEST(NaiveChecker, AWaitCoversOnlyCommittedCopies) {
  constexpr Place kTile{.memory = Memory::shared};
  const Step copy{.action = Action::copy, .who = kFirst, .place = kTile};
  EXPECT_EQ(races_in({copy, {Action::commit}, {Action::wait_group}, load(kFirst, kTile)}), Pairs{});
  EXPECT_EQ(races_in({copy, {Action::wait_group}, load(kFirst, kTile)}), (Pairs{{0, 2}}));
}

}  // namespace
}  // namespace kc::race_test
