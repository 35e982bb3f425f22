#include "selftests/races/naive_checker.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <iterator>

#include "selftests/races/events.h"

namespace kc::race_test {
namespace {

bool overlap(const Event& a, const Event& b) {
  return std::ranges::any_of(a.bytes, [&](const auto& at) { return b.bytes.contains(at.first); });
}

bool are_morally_strong(const Event& a, const Event& b) {
  return a.is_strong() && b.is_strong() && a.reaches(b) && b.reaches(a);
}

/// Happens-before, as a graph and its transitive closure.
class Order {
 public:
  explicit Order(const History& history)
      : events_(history.events),
        edges_(history.edges),
        before_(events_.size(), boost::dynamic_bitset<>(events_.size())) {}

  bool precedes(int a, int b) const { return before_[b][a]; }

  void add(const Edge& edge) { edges_.push_back(edge); }

  /// The write alone comes before what the reader does next, and not what came before the write.
  void add_seen(int write, int read) { before_[read + 1].set(write); }

  /// `barriers` has only program order and barriers. `generous` adds PTX's patterns in which
  /// another access to the location carries the mark.
  void add_hand_off(int write, int read, const Order& barriers, bool generous) {
    const Event& written = events_[write];
    const Event& reader = events_[read];
    if (!are_morally_strong(written, reader)) return;
    const auto is_marked = [&](int id, Strength mark, int access) {
      const Event& event = events_[id];
      return event.strength == mark && event.thread == events_[access].thread &&
             (id == access || (generous && overlap(event, events_[access])));
    };
    std::vector<int> releases;
    std::vector<int> acquires;
    for (int id = 0; id < std::ssize(events_); ++id) {
      const Event& event = events_[id];
      if (event.is_fence ? barriers.precedes(id, write)
                         : id <= write && is_marked(id, Strength::release, write)) {
        if (event.reaches(reader)) releases.push_back(id);
      }
      if (event.is_fence ? barriers.precedes(read, id)
                         : id >= read && is_marked(id, Strength::acquire, read)) {
        if (event.reaches(written)) acquires.push_back(event.is_fence ? id : id + 1);
      }
    }
    for (const int release : releases) {
      releases_read_.push_back({release, read});
      for (const int acquire : acquires) add({release, acquire});
    }
  }

  /// Whether `first` was released, and the block of `second` has read the release.
  bool is_released_to_block(int first, int second, bool generous) const {
    return std::ranges::any_of(releases_read_, [&](const Edge& edge) {
      return precedes(first, edge.from) &&
             events_[edge.to].thread.block == events_[second].thread.block &&
             (generous || precedes(edge.to, second));
    });
  }

  void close() {
    std::ranges::sort(edges_, {}, &Edge::to);
    for (bool grew = true; grew;) {
      grew = false;
      for (const auto [from, to] : edges_) {
        if (before_[to][from] && before_[from].is_subset_of(before_[to])) continue;
        before_[to] |= before_[from];
        before_[to].set(from);
        grew = true;
      }
    }
  }

 private:
  const std::vector<Event>& events_;
  std::vector<Edge> edges_;
  std::vector<Edge> releases_read_;
  std::vector<boost::dynamic_bitset<>> before_;
};

/// The writes that the last read of a spin must see or come after, oldest first.
std::vector<int> awaited_writes(const Sketch& sketch, const History& history, Sketch::Turn spin) {
  std::vector<int> writes;
  if (sketch.steps[spin.step].action == Action::await) {
    for (const Sketch::Turn signal : sketch.turns_on_flag(spin, Action::signal)) {
      writes.push_back(history.accesses.at(signal));
    }
    // Of several stores, it may see any one.
    if (writes.size() > 1 && history.events[writes[0]].operation == Operation::store) return {};
  } else if (sketch.steps[spin.step].action == Action::lock) {
    const auto locks = sketch.turns_on_flag(spin, Action::lock);
    const auto unlocks = sketch.turns_on_flag(spin, Action::unlock);
    for (int turn = 0; locks[turn] != spin; ++turn) {
      writes.push_back(history.accesses.at(locks[turn]));
      writes.push_back(history.accesses.at(unlocks[turn]));
    }
  }
  return writes;
}

/// One access out of scope may come between any write of the flag and any read.
bool is_flag_in_scope(const History& history, const Event& read) {
  return std::ranges::all_of(history.events, [&](const Event& other) {
    return !other.is_strong() || !overlap(other, read) || are_morally_strong(other, read);
  });
}

Order least_order(const Sketch& sketch, const History& history) {
  Order barriers(history);
  barriers.close();
  Order order = barriers;
  for (const auto& [turn, read] : history.accesses) {
    const std::vector<int> writes = awaited_writes(sketch, history, turn);
    if (writes.empty() || !is_flag_in_scope(history, history.events[read])) continue;
    bool is_overwritten = false;
    for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
      if (!are_morally_strong(history.events[*write], history.events[read])) break;
      order.add_seen(*write, read);
      if (!is_overwritten) order.add_hand_off(*write, read, barriers, false);
      is_overwritten |= history.events[*write].operation == Operation::store;
    }
  }
  order.close();
  return order;
}

/// As if each read saw every write that does not come after it.
Order greatest_order(const History& history, const Order& least) {
  Order order = least;
  Order barriers(history);
  for (const Edge& edge : history.doubtful_edges) {
    order.add(edge);
    barriers.add(edge);
  }
  barriers.close();
  for (const auto& [turn, read] : history.accesses) {
    const Event& reader = history.events[read];
    const bool acts_on_it = reader.operation == Operation::tested_atomic ||
                            reader.strength == Strength::acquire ||
                            reader.bytes.begin()->first.offset >= kDataBytes;
    const bool reads = reader.operation == Operation::load ||
                       reader.operation == Operation::tested_atomic ||
                       reader.strength == Strength::acquire;
    if (!reader.is_strong() || !reads) continue;
    for (const auto& [other_turn, write] : history.accesses) {
      const Event& written = history.events[write];
      if (!written.is_strong() || !written.writes() || !overlap(written, reader)) continue;
      if (write == read || least.precedes(read, write)) continue;
      if (acts_on_it) order.add_seen(write, read);
      order.add_hand_off(write, read, barriers, true);
    }
  }
  order.close();
  return order;
}

enum class Conflict { no, maybe, yes };

/// The table of accesses that may overlap without order.
Conflict conflict_at(const Byte& byte, const Event& a, const Event& b) {
  if (!a.writes() && !b.writes()) return Conflict::no;
  const auto is_store = [](const Event& event) {
    return event.operation == Operation::store && event.strength <= Strength::volatile_;
  };
  if (is_store(a) && is_store(b)) {
    const auto first = a.bytes.at(byte);
    const auto second = b.bytes.at(byte);
    if (!first || !second) return Conflict::maybe;
    if (first != second) return Conflict::yes;
    return a.is_copy || b.is_copy ? Conflict::maybe : Conflict::no;
  }
  return are_morally_strong(a, b) ? Conflict::no : Conflict::yes;
}

bool are_ordered(const History& history, const Order& order, int a, int b, bool generous) {
  if (order.precedes(a, b) || order.precedes(b, a)) return true;
  const auto is_volatile_store = [&](int id) {
    const Event& event = history.events[id];
    return event.strength == Strength::volatile_ && event.writes();
  };
  return is_volatile_store(a) && is_volatile_store(b) &&
         (order.is_released_to_block(a, b, generous) || order.is_released_to_block(b, a, generous));
}

}  // namespace

Races find_races(const Sketch& sketch) {
  const History history = history_of(sketch);
  const Order least = least_order(sketch, history);
  const Order greatest = greatest_order(history, least);

  std::map<Byte, std::vector<int>> accesses;
  for (int id = 0; id < std::ssize(history.events); ++id) {
    for (const auto& [byte, value] : history.events[id].bytes) accesses[byte].push_back(id);
  }
  Races races;
  for (const auto& [byte, ids] : accesses) {
    for (auto a = ids.begin(); a != ids.end(); ++a) {
      for (auto b = a + 1; b != ids.end(); ++b) {
        const StepPair steps{history.events[*a].step, history.events[*b].step};
        if (races.certain.contains(steps)) continue;
        const Conflict conflict = conflict_at(byte, history.events[*a], history.events[*b]);
        if (conflict == Conflict::no || are_ordered(history, least, *a, *b, false)) continue;
        races.possible.insert(steps);
        if (conflict == Conflict::yes && !are_ordered(history, greatest, *a, *b, true)) {
          races.certain.insert(steps);
        }
      }
    }
  }
  return races;
}

}  // namespace kc::race_test
