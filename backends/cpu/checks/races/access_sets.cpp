#include "backends/cpu/checks/races/access_sets.h"

#include <kernelcheck/error.h>

#include <algorithm>

namespace kc::cpu {
namespace {

bool has_one_lane(const Record& record) { return (record.lanes & (record.lanes - 1)) == 0; }

}  // namespace

std::uint32_t AccessSets::allocate(const Record& record, std::uint32_t next) {
  if (vacant_ == kEnd) {
    if (nodes_.size() == kEnd) {
      throw Error(
          "the launch has too many unordered accesses for cpu to check for races; use a smaller "
          "input");
    }
    nodes_.push_back({record, next});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }
  const std::uint32_t index = std::exchange(vacant_, nodes_[vacant_].next);
  nodes_[index] = {record, next};
  return index;
}

Cell AccessSets::cell_at(std::uint32_t head, Time latest) {
  if (head == kEnd) return 0;
  if (nodes_[head].next != kEnd || !has_one_lane(nodes_[head].record)) {
    return make_stamp(latest) | Cell{head} << 1 | kListFlag;
  }
  release(head);
  return cell_of(nodes_[head].record);
}

void AccessSets::add(Cell& cell, const Record& record) {
  if (cell == 0 && has_one_lane(record)) {
    cell = cell_of(record);
    return;
  }
  const std::uint32_t rest = (cell & kListFlag) != 0 ? index_in(cell)
                             : cell != 0             ? allocate(record_in(cell), kEnd)
                                                     : kEnd;
  const Time latest = std::max(time_of(cell), record.time());
  if (rest != kEnd && nodes_[rest].record.stamp == record.stamp) {
    nodes_[rest].record.lanes |= record.lanes;
    cell = cell_at(rest, latest);
  } else {
    cell = cell_at(allocate(record, rest), latest);
  }
}

Cell AccessSets::copy(Cell cell) {
  if ((cell & kListFlag) == 0) return cell;
  std::vector<Record> records;
  visit(cell, [&](const Record& record) {
    records.push_back(record);
    return true;
  });
  Cell copied = 0;
  std::for_each(records.rbegin(), records.rend(),
                [&](const Record& record) { add(copied, record); });
  return copied;
}

void AccessSets::clear() {
  nodes_.clear();
  vacant_ = kEnd;
}

}  // namespace kc::cpu
