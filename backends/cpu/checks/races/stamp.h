#pragma once

#include <cstdint>

#include "backends/cpu/machine/lanes.h"

namespace kc::cpu {

/// Logical time, which only grows during a launch. Each tick belongs to one block.
using Time = std::uint64_t;

/// One thread's access, as time, kind, thread and a flag from the top bit down. Stamps
/// therefore compare by time, and zero is no access.
using Stamp = std::uint64_t;

inline constexpr Stamp kListFlag = 1;  ///< See `AccessSets`.
inline constexpr int kThreadShift = 2;
inline constexpr int kKindShift = 12;
inline constexpr int kTimeShift = 28;
inline constexpr Stamp kLaneField = Stamp{kWarpSize - 1} << kThreadShift;
inline constexpr Stamp kThreadField = (Stamp{1} << kKindShift) - (Stamp{1} << kThreadShift);
inline constexpr Stamp kWarpField = kThreadField & ~kLaneField;
inline constexpr std::uint32_t kMaxKinds = 1 << (kTimeShift - kKindShift);
inline constexpr Time kMaxTime = Time{1} << (64 - kTimeShift);

constexpr Stamp make_stamp(Time time, std::uint32_t kind = 0, int thread = 0) {
  return time << kTimeShift | Stamp{kind} << kKindShift |
         static_cast<Stamp>(thread) << kThreadShift;
}
constexpr Time time_of(Stamp stamp) { return stamp >> kTimeShift; }
constexpr std::uint32_t kind_of(Stamp stamp) { return stamp >> kKindShift & (kMaxKinds - 1); }
constexpr int thread_of(Stamp stamp) {
  return static_cast<int>((stamp & kThreadField) >> kThreadShift);
}

/// The same access by some lanes of one warp.
struct Record {
  Stamp stamp;  ///< With the warp's first thread.
  LaneMask lanes;

  Time time() const { return time_of(stamp); }
  int warp() const { return thread_of(stamp) / kWarpSize; }
};

}  // namespace kc::cpu
