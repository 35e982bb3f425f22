// Random kernels, judged by the race detector and by the naive checker.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <kernelcheck/execute.h>
#include <kernelcheck/kernel.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "selftests/races/edit.h"
#include "selftests/races/features.h"
#include "selftests/races/generate.h"
#include "selftests/races/naive_checker.h"
#include "selftests/races/to_ptx.h"

namespace kc::race_test {
namespace {

constexpr int kDefaultRounds = 200;
constexpr int kSchedules = 3;

std::vector<Finding> detect(const Sketch& sketch, std::uint64_t schedule) {
  static const auto input = from_function<std::uint8_t>({kMemoryBytes}, input_byte);
  auto memory = zeros<std::uint8_t>({kMemoryBytes});
  const Kernel kernel{"k", Source::text(Language::ptx, to_ptx(sketch))};
  const Call call =
      kernel({.grid = sketch.blocks, .block = sketch.block_size}, inout(memory), in(input));
  return execute(find_device({"cpu"}), call, {.seed = schedule, .instruction_budget = 5'000'000})
      .findings;
}

/// Empty if they agree. Where only one pair can race, this leaves the detector no other to report.
std::string disagreement(const Sketch& sketch, const Races& races, std::uint64_t schedule) {
  const std::vector<Finding> findings = detect(sketch, schedule);
  if (findings.empty() && !races.certain.empty()) {
    return fmt::format("the detector misses the races between steps {}", races.certain);
  }
  for (const Finding& finding : findings) {
    if (finding.kind != FindingKind::data_race) return "no race: " + finding.message;
    const StepPair steps =
        std::minmax({step_at(finding.locations.at(0).line), step_at(finding.locations.at(1).line)});
    if (!races.possible.contains(steps)) {
      return fmt::format("steps {} do not race, but the detector says: {}", steps, finding.message);
    }
  }
  return {};
}

std::string shrunk_report(const Sketch& sketch, std::uint64_t schedule) {
  const auto judge = [&](const Sketch& each) {
    return disagreement(each, find_races(each), schedule);
  };
  const Sketch small = shrink(sketch, [&](const Sketch& each) { return !judge(each).empty(); });
  return fmt::format("{}\n{} blocks of {} threads, schedule {}:\n{}", judge(small), small.blocks,
                     small.block_size, schedule, to_ptx(small));
}

/// A random kernel, its repair, and two near misses of that.
std::vector<Sketch> sketches_for(Dice& dice) {
  const Sketch random = generate(dice);
  const Sketch repaired = repair(random, dice);
  return {random, repaired, weaken(repaired, dice), weaken(repaired, dice)};
}

TEST(RaceDetector, AgreesWithTheNaiveChecker) {
  const char* const variable = std::getenv("KC_RACE_ROUNDS");
  const int rounds = variable != nullptr ? std::stoi(variable) : kDefaultRounds;
  const std::uint64_t first_seed = Options::from_environment().run.seed;
  for (std::uint64_t seed = first_seed; seed != first_seed + rounds; ++seed) {
    Dice dice(seed);
    for (const Sketch& sketch : sketches_for(dice)) {
      const Races races = find_races(sketch);
      for (int i = 0; i < kSchedules; ++i) {
        const std::uint64_t schedule = i == 0 ? 0 : dice.bits();
        if (disagreement(sketch, races, schedule).empty()) continue;
        FAIL() << "repeat with KC_SEED=" << seed << " KC_RACE_ROUNDS=1\n"
               << shrunk_report(sketch, schedule);
      }
    }
  }
}

TEST(RaceGenerator, GivesBothVerdictsWithEveryFeature) {
  std::map<std::string, int> racing;
  std::map<std::string, int> clean;
  int single_races = 0;
  int undecided = 0;
  for (int seed = 0; seed < kDefaultRounds; ++seed) {
    Dice dice(seed);
    for (const Sketch& sketch : sketches_for(dice)) {
      const Races races = find_races(sketch);
      if (races.certain.empty() && !races.possible.empty()) {
        ++undecided;
        continue;
      }
      single_races += races.possible.size() == 1 ? 1 : 0;
      for (const auto& [name, is_present] : features_of(sketch)) {
        (races.certain.empty() ? clean : racing)[name] += is_present ? 1 : 0;
      }
    }
  }
  const auto often = testing::Each(testing::Pair(testing::_, testing::Ge(15)));
  EXPECT_THAT(racing, often);
  EXPECT_THAT(clean, often);
  EXPECT_GT(racing["any"], kDefaultRounds);
  EXPECT_GT(clean["any"], kDefaultRounds);
  EXPECT_GT(single_races, kDefaultRounds / 2);
  EXPECT_LT(undecided, kDefaultRounds / 5);
}

}  // namespace
}  // namespace kc::race_test
