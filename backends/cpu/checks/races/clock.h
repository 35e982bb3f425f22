#pragma once

#include <memory>

#include "backends/cpu/checks/races/stamp.h"

namespace kc::cpu {

/// A vector clock: for some blocks, warps and threads, the time before which their accesses are
/// known. Copies share structure, so a clock that is handed through a million blocks costs each
/// of them only what it adds.
class Clock {
 public:
  bool empty() const { return root_ == nullptr; }

  void add_block(std::uint64_t block, Time time);
  void add_warp(std::uint64_t block, int warp, Time time);
  void add_thread(std::uint64_t block, int thread, Time time);
  void join(const Clock& other);

  /// The lanes of `record`, which `block` made, that are not known.
  LaneMask unknown(std::uint64_t block, const Record& record) const;

  /// How many nodes this thread's clocks have merged since the last call. One join can take a
  /// single step or thousands.
  static std::uint64_t take_steps();

  struct Node;

 private:
  void add(std::uint64_t key, Time time);
  Time at(std::uint64_t key) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace kc::cpu
