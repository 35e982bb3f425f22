#include "selftests/races/sketch.h"

#include <algorithm>
#include <iterator>

namespace kc::race_test {

std::vector<Thread> Sketch::threads_of(int step) const {
  std::vector<Thread> threads;
  for (int block = 0; block < blocks; ++block) {
    for (int index = 0; index < block_size; ++index) {
      const Thread thread{block, index};
      const auto ends_it = [&](const Step& earlier) {
        return earlier.action == Action::exit && thread.is_in(earlier.who);
      };
      if (thread.is_in(steps[step].who) &&
          std::none_of(steps.begin(), steps.begin() + step, ends_it)) {
        threads.push_back(thread);
      }
    }
  }
  return threads;
}

std::vector<Sketch::Turn> Sketch::turns_on_flag(Turn user, Action action) const {
  const Place& flag = steps[user.step].place;
  std::vector<Turn> turns;
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (steps[step].action != action || steps[step].place != flag) continue;
    for (const Thread thread : threads_of(step)) {
      if (flag.memory == Memory::global || thread.block == user.thread.block) {
        turns.push_back({step, thread});
      }
    }
  }
  return turns;
}

void Sketch::remove(int step) {
  const Step removed = steps[step];
  steps.erase(steps.begin() + step);
  if (removed.action != Action::lock && removed.action != Action::unlock) return;
  std::erase_if(steps, [&](const Step& other) { return other.place == removed.place; });
}

}  // namespace kc::race_test
