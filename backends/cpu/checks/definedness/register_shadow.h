#pragma once

#include <vector>

#include "backends/cpu/checks/definedness/origins.h"
#include "backends/cpu/checks/zeroed_array.h"

namespace kc::cpu {

constexpr std::uint64_t low_bits(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Which bits of a warp's registers are undefined. It takes no memory until one is.
class RegisterShadow {
 public:
  explicit RegisterShadow(const Code& code) : slots_(code.register_bytes / kSlotBytes) {}

  bool is_clean() const { return dirty_slots_ == 0; }

  /// A lane is in it if any bit of the register is undefined, even one that `source` does not read.
  LaneMask dirty_lanes(Register source) const { return is_clean() ? 0 : dirty_[index_of(source)]; }
  std::uint64_t bits(Register source, int lane) const {
    return has_lane(dirty_lanes(source), lane)
               ? lanes_[index_of(source)].bits[lane] & low_bits(source.bits)
               : 0;
  }
  /// Of a lane that has undefined bits.
  Origin origin(Register source, int lane) const { return lanes_[index_of(source)].origins[lane]; }

  /// Those of `lanes` in which `source` reads an undefined bit.
  LaneMask undefined_lanes(Register source, LaneMask lanes) const {
    LaneMask found = 0;
    for (const int lane : EachLane(lanes & dirty_lanes(source)))
      found |= bits(source, lane) != 0 ? lane_bit(lane) : 0;
    return found;
  }

  void define(Register destination, LaneMask lanes) {
    if ((dirty_lanes(destination) & lanes) == 0) return;
    LaneMask& dirty = dirty_[index_of(destination)];
    dirty &= ~lanes;
    if (dirty == 0) --dirty_slots_;
  }
  void set(Register destination, int lane, std::uint64_t undefined_bits, Origin from) {
    undefined_bits &= low_bits(destination.bits);
    if (undefined_bits == 0) return define(destination, lane_bit(lane));
    if (dirty_.empty()) {
      dirty_.resize(slots_);
      lanes_ = ZeroedArray<Lanes>(slots_);
    }
    const std::size_t index = index_of(destination);
    if (std::exchange(dirty_[index], dirty_[index] | lane_bit(lane)) == 0) ++dirty_slots_;
    lanes_[index].bits[lane] = undefined_bits;
    lanes_[index].origins[lane] = from;
  }
  void clear() {
    if (!is_clean()) std::ranges::fill(dirty_, 0);
    dirty_slots_ = 0;
  }

 private:
  struct Lanes {
    std::array<std::uint64_t, kWarpSize> bits;
    std::array<Origin, kWarpSize> origins;
  };
  static constexpr std::size_t kSlotBytes = sizeof(PerLane<std::uint32_t>);

  static std::size_t index_of(Register operand) { return operand.slot / kSlotBytes; }

  std::size_t slots_;
  std::size_t dirty_slots_ = 0;
  std::vector<LaneMask> dirty_;
  ZeroedArray<Lanes> lanes_;
};

}  // namespace kc::cpu
