#include "selftests/races/events.h"

#include <iterator>
#include <utility>

namespace kc::race_test {
namespace {

Byte byte_at(const Place& place, Thread thread, int size, int index) {
  return {place.memory, place.memory == Memory::shared ? thread.block : 0,
          place.offset(thread, size) + index};
}

class Recorder {
 public:
  explicit Recorder(const Sketch& sketch) : sketch_(sketch) {}

  History record() && {
    for (int step = 0; step < std::ssize(sketch_.steps); ++step) {
      meetings_.clear();
      for (const Thread thread : sketch_.threads_of(step)) execute(step, thread);
    }
    return std::move(history_);
  }

 private:
  struct Copies {
    std::vector<int> uncommitted;
    std::vector<std::vector<int>> groups;
  };

  int add(Event event) {
    history_.events.push_back(std::move(event));
    return static_cast<int>(history_.events.size()) - 1;
  }

  /// After what its thread has done so far, but before nothing.
  int start(Event event) {
    const std::vector<int>& program = history_.programs[event.thread];
    const int id = add(std::move(event));
    if (!program.empty()) history_.edges.push_back({program.back(), id});
    return id;
  }

  int append(const Event& event) {
    const int id = start(event);
    history_.programs[event.thread].push_back(id);
    return id;
  }

  void execute(int number, Thread thread) {
    const Step& step = sketch_.steps[number];
    switch (step.action) {
      case Action::access:
      case Action::signal:
      case Action::await:
      case Action::lock:
      case Action::unlock:
        return access(number, thread);
      case Action::fence:
        append({.step = number, .thread = thread, .is_fence = true, .scope = step.scope});
        return;
      case Action::block_barrier:
      case Action::named_barrier:
      case Action::warp_barrier:
        return meet(number, thread);
      case Action::exit:
        exits_[thread] = append({number, thread});
        return;
      case Action::copy:
        return copy(number, thread);
      case Action::commit:
        return commit(thread);
      case Action::wait_group:
        return wait(number, thread, step.pending_groups);
      case Action::wait_all:
        commit(thread);
        return wait(number, thread, 0);
    }
  }

  void access(int number, Thread thread) {
    const Step& step = sketch_.steps[number];
    Event event{.step = number,
                .thread = thread,
                .operation = step.operation,
                .strength = step.strength,
                .scope = step.scope};
    if (step.strength == Strength::volatile_) {
      event.scope = Scope::device;
      if (step.place.memory == Memory::shared) event.strength = Strength::plain;
    }
    for (int i = 0; i < step.size; ++i) {
      auto& value = event.bytes[byte_at(step.place, thread, step.size, i)];
      if (step.action == Action::access) value = step.word(thread) >> 8 * (i % 4);
      if (step.action == Action::signal) value = i == 0 ? 1 : 0;
    }
    history_.accesses[{number, thread}] = append(event);
    append({number, thread});
  }

  void meet(int number, Thread thread) {
    const Step& step = sketch_.steps[number];
    const int meeting = meeting_of(number, thread);
    history_.edges.push_back({append({number, thread}), meeting});
    if ((step.arriving_warps >> thread.warp() & 1) == 0) {
      history_.edges.push_back({meeting, append({number, thread})});
    }
  }

  int meeting_of(int number, Thread thread) {
    const Step& step = sketch_.steps[number];
    const auto group_of = [&](Thread member) {
      return std::pair(member.block, step.action == Action::warp_barrier ? member.warp() : 0);
    };
    if (const auto known = meetings_.find(group_of(thread)); known != meetings_.end()) {
      return known->second;
    }
    const int meeting = meetings_[group_of(thread)] = add({.step = number});
    auto& edges = step.action == Action::block_barrier ? history_.edges : history_.doubtful_edges;
    for (const auto& [leaver, exit] : exits_) {
      if (group_of(leaver) == group_of(thread) && leaver.is_in(step.who)) {
        edges.push_back({exit, meeting});
      }
    }
    return meeting;
  }

  void copy(int number, Thread thread) {
    const Step& step = sketch_.steps[number];
    Event read{.step = number, .thread = thread, .is_copy = true};
    Event write = read;
    write.operation = Operation::store;
    for (int i = 0; i < step.size; ++i) {
      const Byte from = byte_at(step.source, thread, step.size, i);
      read.bytes[from] = std::nullopt;
      auto& value = write.bytes[byte_at(step.place, thread, step.size, i)];
      if (from.memory == Memory::input) value = input_byte(from.offset);
    }
    copies_[thread].uncommitted.push_back(start(read));
    copies_[thread].uncommitted.push_back(start(write));
  }

  void commit(Thread thread) {
    Copies& copies = copies_[thread];
    copies.groups.push_back(std::exchange(copies.uncommitted, {}));
  }

  void wait(int number, Thread thread, int pending) {
    const int waited = append({number, thread});
    const auto& groups = copies_[thread].groups;
    for (int group = 0; group < std::ssize(groups) - pending; ++group) {
      for (const int copy : groups[group]) history_.edges.push_back({copy, waited});
    }
  }

  const Sketch& sketch_;
  History history_;
  std::map<std::pair<int, int>, int> meetings_;  ///< Of the current step, by block and warp.
  std::map<Thread, int> exits_;
  std::map<Thread, Copies> copies_;
};

}  // namespace

History history_of(const Sketch& sketch) { return Recorder(sketch).record(); }

}  // namespace kc::race_test
