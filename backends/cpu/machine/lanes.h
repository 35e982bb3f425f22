#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace kc::cpu {

inline constexpr int kWarpSize = 32;

/// Bit `i` stands for lane `i`, or for warp `i` of a block.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

template <class T>
struct alignas(64) PerLane : std::array<T, kWarpSize> {};

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, int lane) { return (lanes >> lane & 1) != 0; }
constexpr int first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr LaneMask first_lanes(std::int64_t count) {
  return count >= kWarpSize ? kAllLanes : lane_bit(static_cast<int>(count)) - 1;
}

/// `for (const int lane : EachLane(mask))`, lowest first.
class EachLane {
 public:
  explicit constexpr EachLane(LaneMask lanes) : lanes_(lanes) {}

  constexpr EachLane begin() const { return *this; }
  static constexpr EachLane end() { return EachLane(0); }
  constexpr int operator*() const { return first_lane(lanes_); }
  constexpr void operator++() { lanes_ &= lanes_ - 1; }
  constexpr bool operator==(const EachLane&) const = default;

 private:
  LaneMask lanes_;
};

}  // namespace kc::cpu
