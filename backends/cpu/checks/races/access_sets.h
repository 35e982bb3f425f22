#pragma once

#include <utility>
#include <vector>

#include "backends/cpu/checks/races/stamp.h"

namespace kc::cpu {

/// A set of accesses in 64 bits: none, one stamp, or with `kListFlag` the latest time and the
/// index of a list.
using Cell = std::uint64_t;

/// Keeps the lists of cells that hold more than one access, newest first.
class AccessSets {
 public:
  /// Calls `visit(Record&)` on each record until it returns false. Those left with no lanes go.
  template <class Visit>
  void edit(Cell& cell, Visit visit) {
    if ((cell & kListFlag) == 0) {
      if (cell == 0) return;
      Record record = record_in(cell);
      visit(record);
      cell = 0;
      if (record.lanes != 0) add(cell, record);  // It may have gained lanes.
      return;
    }
    std::uint32_t head = index_in(cell);
    for (std::uint32_t* link = &head; *link != kEnd;) {
      Node& node = nodes_[*link];
      const bool goes_on = visit(node.record);
      if (node.record.lanes == 0) {
        release(std::exchange(*link, node.next));
      } else {
        link = &node.next;
      }
      if (!goes_on) break;
    }
    cell = cell_at(head, time_of(cell));
  }

  /// Calls `visit(const Record&)` on each record until it returns false.
  template <class Visit>
  void visit(Cell cell, Visit visit) const {
    if ((cell & kListFlag) == 0) {
      if (cell != 0) visit(record_in(cell));
      return;
    }
    for (std::uint32_t i = index_in(cell); i != kEnd && visit(nodes_[i].record);)
      i = nodes_[i].next;
  }

  void add(Cell& cell, const Record& record);
  Cell copy(Cell cell);
  /// Drops every list. Cells that still name one must not be used.
  void clear();

 private:
  struct Node {
    Record record;
    std::uint32_t next;
  };
  static constexpr std::uint32_t kEnd = (1 << (kTimeShift - 1)) - 1;

  static Record record_in(Cell cell) {
    return {cell & ~kLaneField, lane_bit(thread_of(cell) % kWarpSize)};
  }
  static Cell cell_of(const Record& record) {
    return record.stamp | make_stamp(0, 0, first_lane(record.lanes));
  }
  static std::uint32_t index_in(Cell cell) { return cell >> 1 & kEnd; }
  Cell cell_at(std::uint32_t head, Time latest);
  std::uint32_t allocate(const Record& record, std::uint32_t next);
  void release(std::uint32_t index) { nodes_[index].next = std::exchange(vacant_, index); }

  std::vector<Node> nodes_;
  std::uint32_t vacant_ = kEnd;
};

}  // namespace kc::cpu
