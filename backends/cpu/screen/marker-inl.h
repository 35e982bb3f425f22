// The screen's rules for races within a block. Highway includes this once for each SIMD target.

#include "backends/cpu/machine/warp.h"
#include "backends/cpu/screen/doubt.h"
#include "backends/cpu/screen/equal_stores.h"
#include "backends/cpu/screen/marks.h"

#if defined(KC_MARKER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_MARKER_INL_H
#undef KC_MARKER_INL_H
#else
#define KC_MARKER_INL_H
#endif

#include "backends/cpu/screen/granules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

using MarkVector = hn::Vec<Tag<Mark>>;

HWY_INLINE MarkVector splat(Mark mark) { return hn::Set(Tag<Mark>(), mark); }

/// The active granules that meet `condition`.
HWY_INLINE LaneMask those(const Granules& granules, hn::Mask<Tag<Mark>> condition) {
  return lane_mask(Tag<Mark>(), condition, 0) & granules.active;
}

HWY_INLINE MarkVector load_marks(const Mark* marks, const Granules& granules) {
  if (granules.is_row) return hn::LoadU(Tag<Mark>(), marks + granules.first());
  return hn::BitCast(Tag<Mark>(), gather(reinterpret_cast<const U32*>(marks), UINT64_MAX,
                                         granules.indices, granules.active, granules.lead));
}

/// Returns the lanes whose granule an earlier lane has too. Its mark then gets `kSeveralLanes`.
HWY_INLINE LaneMask store_marks(Mark* marks, const Granules& granules, MarkVector old,
                                MarkVector marked) {
  const Tag<Mark> d;
  if (granules.is_row) [[likely]] {
    hn::StoreU(hn::IfThenElse(vector_mask(d, granules.active, 0), marked, old), d,
               marks + granules.first());
    return 0;
  }
  const PerLane<U32> indices = spill(granules.indices);
  const PerLane<U32> values = spill(hn::BitCast(Tag<U32>(), marked));
  if (ascend(granules)) {
    for (const int lane : EachLane(granules.active))
      marks[indices[lane]] = static_cast<Mark>(values[lane]);
    return 0;
  }
  // Each leaves its number, which is no mark, and the last one's stays.
  for (const int lane : EachLane(granules.active)) marks[indices[lane]] = ~lane;
  LaneMask repeated = 0;
  for (const int lane : EachLane(granules.active)) {
    Mark& mark = marks[indices[lane]];
    const bool is_alone = mark == ~lane;
    repeated |= mark >= 0 ? lane_bit(lane) : 0;
    mark = static_cast<Mark>(values[lane]) | (is_alone ? 0 : kSeveralLanes);
  }
  return repeated;
}

/// Judges and marks the accesses of one warp. Each function throws `Doubt` at what may be a race.
class Marker {
 public:
  HWY_INLINE Marker(const MarkClock& clock, const Warp& warp)
      : clock_(clock),
        warp_floor_(clock.floor_of(warp.index)),
        first_(clock.now() | warp.thread(0)) {}

  /// The granules that the block has not marked.
  HWY_INLINE LaneMask unmarked(const Granules& granules, MarkVector marks) const {
    return those(granules, hn::Lt(marks, splat(clock_.block_start())));
  }

  /// Those too whose latest write left them undefined.
  HWY_INLINE LaneMask undefined(const Granules& granules, MarkVector writes) const {
    return unmarked(granules, writes) | those(granules, hn::TestBit(writes, splat(kUndefined)));
  }

  HWY_INLINE void require_after(const Granules& granules, MarkVector marks) const {
    if (those(granules, comes_after(marks, own(granules))) != granules.active) throw Doubt{};
  }

  HWY_INLINE void mark_read(Mark* reads, const Granules& granules, MarkVector old) const {
    const MarkVector mine = own(granules);
    const MarkVector beside_others = hn::IfThenElse(
        agree(old, mine, kMarkWarp | kSeveralWarps), hn::Or(mine, splat(kSeveralLanes)),
        hn::Or(hn::Max(old, mine), splat(kSeveralWarps)));
    store_marks(reads, granules, old, hn::IfThenElse(comes_after(old, mine), mine, beside_others));
  }

  /// `stores` ends with this warp's. `in_array` has the granules where `granules` has their marks.
  /// `undefined` are those that get undefined values. Returns the lanes whose granule an earlier
  /// lane has too.
  HWY_INLINE LaneMask mark_write(Mark* writes, const Granules& granules, MarkVector old,
                                 std::span<const Access> stores, Words in_array, int shift,
                                 LaneMask undefined) const {
    const MarkVector mine = own(granules);
    const LaneMask clashing = granules.active & ~those(granules, comes_after(old, mine));
    const auto is_settled = hn::Lt(old, splat(clock_.floor()));
    const MarkVector rewritten = hn::IfThenZeroElse(is_settled, splat(kRewritten));
    MarkVector marked = hn::Or(mine, rewritten);
    if (undefined != 0) [[unlikely]] {
      marked = hn::Or(marked, hn::IfThenElseZero(vector_mask(Tag<Mark>(), undefined, 0),
                                                 splat(kUndefined | kRewritten)));
    }
    const LaneMask repeated = store_marks(writes, granules, old, marked);
    if ((clashing | repeated) == 0) [[likely]] {
      return 0;
    }

    // Threads may store one value together, if the granule has had no other since the barrier.
    if (undefined != 0 || (clashing & those(granules, hn::TestBit(old, splat(kRewritten)))) != 0)
      throw Doubt{};
    // If one lane clashes, another may have changed the value just before it.
    const LaneMask compared = (clashing & repeated) != 0
                                  ? granules.active & (repeated | ~those(granules, is_settled))
                                  : clashing | repeated;
    const PerLane<U32> owners = spill(granules.owners);
    const PerLane<U32> places = spill(in_array);
    const PerLane<U32> indices = spill(granules.indices);
    for (const int lane : EachLane(compared)) {
      if (!stores_same_value(stores, static_cast<int>(owners[lane]), places[lane], shift))
        throw Doubt{};
    }
    for (const int lane : EachLane(clashing)) writes[indices[lane]] = clock_.now() | kSeveralWarps;
    return repeated;
  }

  /// For a copy that the warp has waited for. Nothing else has touched its granules meanwhile.
  HWY_INLINE void mark_landing(Mark* writes, const Granules& granules) const {
    store_marks(writes, granules, load_marks(writes, granules),
                hn::Or(own(granules), splat(kRewritten)));
  }

  /// Atomics go with each other, and with nothing else since the barrier.
  HWY_INLINE void mark_update(Mark* writes, const Granules& granules, MarkVector old) const {
    const MarkVector updated = splat(clock_.now() | kUpdated);
    const auto fits =
        hn::Or(hn::Lt(old, splat(clock_.floor())), agree(old, updated, kUpdated | kUndefined));
    if (those(granules, fits) != granules.active) throw Doubt{};
    store_marks(writes, granules, old, updated);
  }

  HWY_INLINE void require_before_barrier(const Granules& granules, MarkVector marks) const {
    if (those(granules, hn::Lt(marks, splat(clock_.floor()))) != granules.active) throw Doubt{};
  }

 private:
  static HWY_INLINE hn::Mask<Tag<Mark>> agree(MarkVector a, MarkVector b, Mark fields) {
    return hn::Eq(hn::And(hn::Xor(a, b), splat(fields)), splat(0));
  }

  HWY_INLINE MarkVector own(const Granules& granules) const {
    return hn::Or(splat(first_), hn::BitCast(Tag<Mark>(), granules.owners));
  }

  HWY_INLINE hn::Mask<Tag<Mark>> comes_after(MarkVector old, MarkVector mine) const {
    constexpr Mark kWhichWarp = kMarkWarp | kSeveralWarps;
    return hn::Or(hn::Or(hn::Lt(old, splat(clock_.floor())),
                         agree(old, mine, kWhichWarp | kMarkLane | kSeveralLanes)),
                  hn::And(agree(old, mine, kWhichWarp), hn::Lt(old, splat(warp_floor_))));
  }

  const MarkClock& clock_;
  Mark warp_floor_;
  Mark first_;  ///< The mark of its first lane.
};

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
