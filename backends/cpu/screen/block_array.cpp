#include "backends/cpu/screen/block_array.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/screen/block_array.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/screen/marker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

constexpr U32 kWidestGranule = 16;

[[noreturn]] void retry_with_marks(BlockArray& array) {
  array.lessons->needs_marks = true;
  throw Retry{};
}

// A store must fill each granule that it touches.
void fit_granules(BlockArray& array, U32 size) {
  if (array.shift >= 0) {
    array.lessons->narrowest_write = static_cast<U8>(size);
    throw Retry{};
  }
  const U32 learnt = array.lessons->narrowest_write;
  array.shift = std::countr_zero(std::min(size, learnt != 0 ? learnt : kWidestGranule));
  const std::size_t count = (array.bytes + (1U << array.shift) - 1) >> array.shift;
  array.writes.resize(count);
  if (array.marks_all) array.reads.resize(count);
}

/// One warp's part in a gang's access.
struct Turn {
  Marker marker;
  Mark* writes;
  Mark* reads;                     ///< Null unless the array marks all.
  std::span<const Access> so_far;  ///< Ends with the warp's own.

  HWY_INLINE std::size_t index() const { return so_far.size() - 1; }
};

// Calls `visit(const Turn&, const Granules&)`. No mark can alias the copy of the clock.
template <class Visit>
HWY_INLINE void for_each_turn(BlockArray& array, const MarkClock clock, Warp& lead,
                              std::span<const Access> accesses, Visit visit) {
  const int shift = array.shift;
  Mark* const reads = array.marks_all ? array.reads.data() : nullptr;
  const Warp* warp = &lead;
  for (std::size_t i = 0; i < accesses.size(); ++i, warp = warp->follower) {
    const Turn turn{Marker(clock, *warp), array.writes.data() + (accesses[i].base >> shift), reads,
                    accesses.first(i + 1)};
    for_each_vector(accesses[i], shift,
                    [&](const Granules& granules) HWY_ATTR { visit(turn, granules); });
  }
}

// The active granules that some lanes of the warp touch.
HWY_INLINE LaneMask granules_of(const Granules& granules, LaneMask lanes) {
  const Tag<U32> d;
  if (lanes == 0) return 0;
  return granules.active &
         lane_mask(d, hn::TestBit(hn::Set(d, lanes) >> granules.owners, hn::Set(d, 1)), 0);
}

// The lanes of the warp that touch some of the granules.
LaneMask owners_of(const Granules& granules, LaneMask some) {
  const PerLane<U32> owners = spill(granules.owners);
  LaneMask lanes = 0;
  for (const int each : EachLane(some)) lanes |= lane_bit(static_cast<int>(owners[each]));
  return lanes;
}

HWY_FLATTEN bool read(BlockArray& array, const MarkClock& clock, Warp& lead,
                      std::span<const Access> accesses, UndefinedLanes& undefined) {
  if (array.has_unmarked_updates) retry_with_marks(array);
  array.has_unmarked_reads = !array.marks_all && !array.is_private;
  const bool looks_at_writes = array.is_written || array.defined != array.writes.size();
  if (!looks_at_writes && !array.marks_all) {
    array.memory->has_quiet_loads = !array.is_private;
    return false;
  }
  bool has_undefined = false;
  const auto visit = [&](const Turn& turn, const Granules& granules) HWY_ATTR {
    const auto& [marker, writes, reads, so_far] = turn;
    if (looks_at_writes) {
      const MarkVector written = load_marks(writes, granules);
      marker.require_after(granules, written);
      if (const LaneMask some = marker.undefined(granules, written); some != 0) [[unlikely]] {
        undefined[turn.index()] |= owners_of(granules, some);
        has_undefined = true;
      }
    }
    if (reads != nullptr) marker.mark_read(reads, granules, load_marks(reads, granules));
  };
  for_each_turn(array, clock, lead, accesses, visit);
  return has_undefined;
}

HWY_FLATTEN void write(BlockArray& array, const MarkClock& clock, Warp& lead,
                       std::span<const Access> accesses, const UndefinedLanes& undefined) {
  if (array.has_unmarked_reads || array.has_unmarked_updates) retry_with_marks(array);
  array.is_written = true;
  const int shift = array.shift;
  const bool is_async = accesses.front().op->info->is_async;
  std::size_t defined = array.defined;
  const auto visit = [&](const Turn& turn, const Granules& granules) HWY_ATTR {
    const auto& [marker, writes, reads, so_far] = turn;
    if (reads != nullptr) marker.require_after(granules, load_marks(reads, granules));
    const MarkVector old = load_marks(writes, granules);
    const LaneMask was_undefined = marker.undefined(granules, old);
    const LaneMask is_undefined = granules_of(granules, undefined[turn.index()]);
    if (is_async) [[unlikely]] {
      marker.require_after(granules, old);
      if ((is_undefined | store_marks(writes, granules, old, splat(kUnsettled))) != 0)
        throw Doubt{};
      defined -= std::popcount(granules.active & ~was_undefined);
      return;
    }
    const LaneMask repeated =
        marker.mark_write(writes, granules, old, so_far, granules.indices, shift, is_undefined);
    defined += std::popcount(was_undefined & ~repeated);
    defined -= std::popcount(is_undefined);
  };
  for_each_turn(array, clock, lead, accesses, visit);
  array.defined = defined;
}

void land(BlockArray& array, const MarkClock& clock, Warp& warp, const Access& store) {
  array.is_written = true;
  array.memory->has_quiet_loads = false;
  const auto visit = [&](const Turn& turn, const Granules& granules) HWY_ATTR {
    turn.marker.mark_landing(turn.writes, granules);
    array.defined += std::popcount(granules.active);
  };
  for_each_turn(array, clock, warp, {&store, 1}, visit);
}

// An update that is narrower than its granule stands for all of it.
HWY_FLATTEN void update(BlockArray& array, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses) {
  if (array.is_private) throw Doubt{};
  if (array.has_unmarked_reads) retry_with_marks(array);
  if (!array.marks_all && !array.is_written && array.defined == array.writes.size()) {
    array.has_unmarked_updates = true;
    return;
  }
  array.is_written = true;
  const auto visit = [&](const Turn& turn, const Granules& granules) HWY_ATTR {
    const auto& [marker, writes, reads, so_far] = turn;
    if (reads != nullptr) marker.require_before_barrier(granules, load_marks(reads, granules));
    const MarkVector old = load_marks(writes, granules);
    if (marker.undefined(granules, old) != 0) throw Doubt{};
    marker.mark_update(writes, granules, old);
  };
  for_each_turn(array, clock, lead, accesses, visit);
}

bool screen(BlockArray& array, const MarkClock& clock, Warp& lead, std::span<const Access> accesses,
            UndefinedLanes& undefined) {
  const Access& first = accesses.front();
  const Role role = first.op->info->role;
  if (array.shift < 0 || (role == Role::store && first.size >> array.shift == 0)) {
    fit_granules(array, first.size);
  }
  if (role == Role::load) return read(array, clock, lead, accesses, undefined);
  if (role == Role::store) {
    write(array, clock, lead, accesses, undefined);
  } else {
    update(array, clock, lead, accesses);
  }
  return false;
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(screen);
HWY_EXPORT(land);
bool screen_block_array(BlockArray& array, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses, UndefinedLanes& undefined) {
  return HWY_DYNAMIC_DISPATCH(screen)(array, clock, lead, accesses, undefined);
}
void land_copy(BlockArray& array, const MarkClock& clock, Warp& warp, const Access& store) {
  HWY_DYNAMIC_DISPATCH(land)(array, clock, warp, store);
}
}  // namespace kc::cpu
#endif
