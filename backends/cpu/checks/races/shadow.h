#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "backends/cpu/checks/byte_set.h"
#include "backends/cpu/checks/races/access_sets.h"
#include "backends/cpu/checks/races/happens_before.h"
#include "backends/cpu/checks/races/line_shadow.h"
#include "backends/cpu/checks/races/read_log.h"
#include "backends/cpu/checks/zeroed_array.h"

namespace kc::cpu {

/// The accesses to one array that a later access could still race with. Each layer has a cell for
/// each granule, and a granule is as large as the smallest access so far.
class Shadow {
 public:
  enum Layer : std::uint8_t {
    kWrites,       ///< Plain stores of the value that memory holds.
    kReads,        ///< Plain.
    kUpdates,      ///< Atomic writes, and volatile stores of the value that memory holds.
    kPolls,        ///< Strong reads.
    kOverwritten,  ///< Plain and volatile stores of earlier values.
    kInFlight,     ///< The destinations of asynchronous copies.
    kLayerCount,
  };

  Shadow(const Array& array, AccessSets& sets)
      : sets_(&sets),
        size_(array.size),
        is_shared_(array.space == Space::shared),
        is_streamed_(!is_shared_) {}

  AccessSets& sets() const { return *sets_; }
  bool is_shared() const { return is_shared_; }
  int shift() const { return shift_; }
  void fit(std::uint32_t access_size) {
    if (access_size < 1U << shift_) refine(std::countr_zero(access_size));
  }

  /// Whether the lines hold everything, and the layers nothing.
  bool is_streamed() const { return is_streamed_; }
  LineShadow& lines() { return lines_; }
  void stop_streaming();

  /// In shared memory a barrier settles everything but copies in flight, so cells that are older
  /// count as empty and need no clearing.
  void expire(Time floor, Time block_start) {
    expiry_.fill(floor);
    expiry_[kInFlight] = block_start;
  }
  Time expiry(Layer layer) const { return expiry_[layer]; }
  bool is_empty(Layer layer) const {
    return latest_[layer] < expiry_[layer] || latest_[layer] == 0;
  }

  /// Of a layer that is not empty.
  const Cell* cells(Layer layer) const { return layers_[layer].data(); }
  /// For recording accesses at `now`.
  Cell* cells(Layer layer, Time now) {
    if (!layers_[layer]) layers_[layer] = ZeroedArray<Cell>(count(shift_));
    latest_[layer] = now;
    return layers_[layer].data();
  }
  /// Null if it is empty.
  Cell* find(Layer layer, std::size_t index) const {
    if (is_empty(layer)) return nullptr;
    Cell& cell = layers_[layer][index];
    return cell == 0 || time_of(cell) < expiry_[layer] ? nullptr : &cell;
  }
  Cell& at(Layer layer, std::size_t index, Time now) {
    Cell& cell = cells(layer, now)[index];
    if (time_of(cell) < expiry_[layer]) cell = 0;
    return cell;
  }

  struct OverwrittenByte {
    std::byte value;
    /// The store may stand for forgotten accesses. In a finer granule than this, an equal value
    /// then excuses nothing.
    std::uint8_t finest_shift;
  };
  /// What the plain, or else the volatile, stores in `kOverwritten` had put in a cell.
  std::span<OverwrittenByte> overwritten_value(bool is_volatile, std::size_t index) {
    ZeroedArray<OverwrittenByte>& values = overwritten_values_[is_volatile ? 1 : 0];
    if (!values) values = ZeroedArray<OverwrittenByte>(size_);
    return {&values[index << shift_], std::size_t{1} << shift_};
  }

  void note_block_scope(const Access& access) {
    if (!block_scoped_) block_scoped_ = ByteSet(size_);
    block_scoped_.insert(access);
  }
  /// Whether an atomic of block scope has touched the cell. If not, its strong accesses, of which
  /// a counter has millions, need not be compared with each other.
  bool has_block_scope(std::size_t index) const {
    return block_scoped_ && block_scoped_.contains(index << shift_, (index << shift_) + 1);
  }

  /// The last long list that a whole block was found to come after, and that block's floor.
  std::array<std::pair<Cell, Time>, kLayerCount> last_settled{};
  bool has_volatile_stores = false;
  bool has_race = false;
  std::unordered_map<std::uint64_t, Channel> channels;  ///< By byte offset.
  ReadLog log;

 private:
  std::size_t count(int shift) const { return (size_ >> shift) + 1; }
  void refine(int shift);

  AccessSets* sets_;
  std::uint64_t size_;
  bool is_shared_;
  bool is_streamed_;
  int shift_ = 5;
  LineShadow lines_;
  ByteSet block_scoped_;
  std::array<ZeroedArray<Cell>, kLayerCount> layers_;
  std::array<Time, kLayerCount> latest_{};
  std::array<Time, kLayerCount> expiry_{};
  std::array<ZeroedArray<OverwrittenByte>, 2> overwritten_values_;
};

}  // namespace kc::cpu
