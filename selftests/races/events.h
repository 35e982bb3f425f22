#pragma once

#include <map>
#include <optional>
#include <vector>

#include "selftests/races/sketch.h"

namespace kc::race_test {

struct Byte {
  Memory memory;
  int block;  ///< Whose shared memory; else 0.
  int offset;

  auto operator<=>(const Byte&) const = default;
};

struct Event {
  int step = 0;
  Thread thread;
  bool is_fence = false;
  bool is_copy = false;
  Operation operation = Operation::load;
  Strength strength = Strength::plain;
  Scope scope = Scope::device;
  /// What it touches, each with the value that a store is known to put there.
  std::map<Byte, std::optional<std::uint8_t>> bytes;

  bool writes() const { return !bytes.empty() && operation != Operation::load; }
  /// Atomic, or volatile in global memory.
  bool is_strong() const { return strength != Strength::plain; }
  bool reaches(const Event& other) const {
    return scope == Scope::device || thread.block == other.thread.block;
  }
};

struct Edge {
  int from;
  int to;
};

/// What every thread does, and the order that does not depend on what it reads.
struct History {
  std::vector<Event> events;
  /// By thread, in program order. Copies are not among them. Each access is followed by an empty
  /// event, which stands for the thread's acting on the result.
  std::map<Thread, std::vector<int>> programs;
  std::map<Sketch::Turn, int> accesses;
  std::vector<Edge> edges;
  /// From exited lanes to a barrier of part of the block, which the rules leave open.
  std::vector<Edge> doubtful_edges;
};

History history_of(const Sketch& sketch);

}  // namespace kc::race_test
