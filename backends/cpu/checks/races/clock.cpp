#include "backends/cpu/checks/races/clock.h"

#include <bit>
#include <utility>

namespace kc::cpu {

/// A Patricia tree, whose shape depends only on its keys.
struct Clock::Node {
  std::uint64_t prefix;  ///< The bits above `bit` that all keys below share; in a leaf, the key.
  std::uint64_t bit;     ///< The one that tells the two sides apart; 0 in a leaf.
  Time time;
  std::shared_ptr<const Node> low;
  std::shared_ptr<const Node> high;
};

namespace {

using Tree = std::shared_ptr<const Clock::Node>;

constexpr int kFirstWarpKey = 1024;
constexpr int kBlockKey = 2047;

thread_local std::uint64_t steps = 0;

constexpr std::uint64_t key_of(std::uint64_t block, int part) { return block << 11 | part; }
constexpr std::uint64_t above(std::uint64_t key, std::uint64_t bit) { return key & (0 - 2 * bit); }

Tree branch(std::uint64_t prefix, std::uint64_t bit, Tree low, Tree high) {
  return std::make_shared<Clock::Node>(
      Clock::Node{prefix, bit, 0, std::move(low), std::move(high)});
}

// Returns one of its arguments wherever it can, since later merges stop at shared nodes.
Tree merge(const Tree& a, const Tree& b) {
  if (a == b || !b) return a;
  if (!a) return b;
  ++steps;
  if (a->bit < b->bit) return merge(b, a);
  if (a->bit == 0 && a->prefix == b->prefix) return a->time >= b->time ? a : b;
  if (a->bit == 0 || above(b->prefix, a->bit) != a->prefix) {
    const std::uint64_t bit = std::bit_floor(a->prefix ^ b->prefix);
    const bool a_is_low = (a->prefix & bit) == 0;
    return branch(above(a->prefix, bit), bit, a_is_low ? a : b, a_is_low ? b : a);
  }

  const bool same_level = a->bit == b->bit;
  const bool goes_low = (b->prefix & a->bit) == 0;
  Tree low = same_level ? merge(a->low, b->low) : goes_low ? merge(a->low, b) : a->low;
  Tree high = same_level ? merge(a->high, b->high) : goes_low ? a->high : merge(a->high, b);
  if (low == a->low && high == a->high) return a;
  if (low == b->low && high == b->high) return b;
  return branch(a->prefix, a->bit, std::move(low), std::move(high));
}

}  // namespace

std::uint64_t Clock::take_steps() { return std::exchange(steps, 0); }

Time Clock::at(std::uint64_t key) const {
  const Node* node = root_.get();
  while (node->bit != 0) node = ((key & node->bit) == 0 ? node->low : node->high).get();
  return node->prefix == key ? node->time : 0;
}

void Clock::add(std::uint64_t key, Time time) {
  if (time > (empty() ? 0 : at(key))) {
    root_ = merge(root_, std::make_shared<Node>(Node{key, 0, time}));
  }
}

void Clock::add_block(std::uint64_t block, Time time) { add(key_of(block, kBlockKey), time); }
void Clock::add_warp(std::uint64_t block, int warp, Time time) {
  add(key_of(block, kFirstWarpKey + warp), time);
}
void Clock::add_thread(std::uint64_t block, int thread, Time time) {
  add(key_of(block, thread), time);
}

void Clock::join(const Clock& other) {
  if (!other.empty() && root_ != other.root_) root_ = merge(root_, other.root_);
}

LaneMask Clock::unknown(std::uint64_t block, const Record& record) const {
  if (empty() || record.lanes == 0) return record.lanes;
  const Time time = record.time();
  if (time < at(key_of(block, kBlockKey)) ||
      time < at(key_of(block, kFirstWarpKey + record.warp()))) {
    return 0;
  }
  LaneMask lanes = record.lanes;
  for (const int lane : EachLane(record.lanes)) {
    if (time < at(key_of(block, thread_of(record.stamp) + lane))) lanes &= ~lane_bit(lane);
  }
  return lanes;
}

}  // namespace kc::cpu
