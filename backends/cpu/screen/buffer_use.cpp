#include "backends/cpu/screen/buffer_use.h"

#include "backends/cpu/machine/block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/screen/buffer_use.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/screen/granule_sets-inl.h"
#include "backends/cpu/screen/marker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

[[noreturn]] void retry_with_marks(BufferUse& use) {
  use.lessons->needs_marks = true;
  throw Retry{};
}

HWY_INLINE BitSet& allocated(BitSet& set, const BufferUse& use) {
  if (!set) [[unlikely]] {
    set = BitSet(use.rules->granules());
  }
  return set;
}

// No endless loop can keep writing new output.
HWY_INLINE void note_progress(const BufferUse& use, Warp& warp, bool has_new) {
  warp.has_progressed |= has_new && use.rules->has_outputs();
}

HWY_INLINE bool repeats(const BufferUse::Read& read, const Access& access) {
  if (read.size != access.size || (access.lanes & ~read.lanes) != 0) return false;
  if (read.is_contiguous) {
    // A lone lane counts as uniform.
    const int lead = first_lane(access.lanes);
    return (access.pattern == Access::Pattern::contiguous || access.lanes == lane_bit(lead)) &&
           access.offset_of(lead) == read.base + U64{read.size} * lead;
  }
  const Tag<U32> d;
  LaneMask same = 0;
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    same |= lane_mask(d, hn::Eq(hn::Load(d, &read.offsets[i]), hn::Load(d, &access.offsets[i])), i);
  }
  return read.base == access.base && (access.lanes & ~same) == 0;
}

HWY_INLINE bool repeats(const BufferUse::Reads& reads, const Access& access,
                        const MarkClock& clock) {
  for (std::size_t age = 1; age <= reads.ring.size(); ++age) {
    const BufferUse::Read& read = reads.ring[(reads.count - age) % reads.ring.size()];
    if (read.block_start != clock.block_start()) break;
    if (repeats(read, access)) return true;
  }
  return false;
}

HWY_INLINE void remember(BufferUse::Reads& reads, const Access& access, const MarkClock& clock) {
  BufferUse::Read& read = reads.ring[reads.count++ % reads.ring.size()];
  read.block_start = clock.block_start();
  read.lanes = access.lanes;
  read.size = access.size;
  read.is_contiguous = access.pattern == Access::Pattern::contiguous;
  read.base = access.base + (read.is_contiguous ? access.start : 0);
  if (!read.is_contiguous) read.offsets = access.offsets;
}

HWY_INLINE std::size_t count_repeats(const BufferUse& use, const MarkClock& clock, const Warp& lead,
                                     std::span<const Access> accesses) {
  std::size_t count = 0;
  for (const Warp* warp = &lead; const Access& access : accesses) {
    count += repeats(use.latest_reads[std::exchange(warp, warp->follower)->index], access, clock)
                 ? 1
                 : 0;
  }
  return count;
}

// In these two, `accesses` is one, or several that make one range.
HWY_INLINE void read_unmarked(BufferUse& use, const MarkClock& clock, const Warp& lead,
                              std::span<const Access> accesses) {
  const BufferRules& rules = *use.rules;
  if (use.latest_reads.empty()) use.latest_reads.resize(lead.block->warps.size());
  if (count_repeats(use, clock, lead, accesses) == accesses.size()) return;
  if ((use.touched.written && has_any(use.touched.written, accesses, rules.shift())) ||
      (!rules.is_all_defined() && !has_all(rules.defined(), accesses, rules.shift()))) {
    retry_with_marks(use);
  }
  use.has_granule_read_twice |=
      insert(allocated(use.touched.read, use), accesses, rules.shift()).has_old;
  for (const Warp* warp = &lead; const Access& access : accesses) {
    remember(use.latest_reads[std::exchange(warp, warp->follower)->index], access, clock);
  }
}

HWY_INLINE void write_unmarked(BufferUse& use, const MarkClock& clock, Warp& lead,
                               std::span<const Access> accesses) {
  const int shift = use.rules->shift();
  const bool writes_back = !use.latest_reads.empty() && !use.has_granule_read_twice &&
                           count_repeats(use, clock, lead, accesses) == accesses.size();
  const auto [has_new, has_old] = insert(allocated(use.touched.written, use), accesses, shift);
  if (!writes_back && (has_old || (use.touched.read && has_any(use.touched.read, accesses, shift))))
    retry_with_marks(use);
  note_progress(use, lead, has_new);
}

// The same granules, by where their marks are.
HWY_INLINE Granules place(MarkPages& pages, U64 base, const Granules& granules) {
  const Tag<U32> d;
  Granules placed = granules;
  placed.lead = pages.place_of(base + granules.lead);
  const Words in_page = hn::Add(hn::Sub(granules.indices, hn::Set(d, granules.lead)),
                                hn::Set(d, placed.lead % MarkPages::kGranules));
  const auto is_near = hn::Lt(in_page, hn::Set(d, MarkPages::kGranules));
  placed.indices = hn::Add(hn::IfThenElseZero(is_near, in_page),
                           hn::Set(d, placed.lead & ~U32{MarkPages::kGranules - 1}));
  const LaneMask far = granules.active & ~lane_mask(d, is_near, 0);
  if (far == 0) return placed;

  const PerLane<U32> indices = spill(granules.indices);
  PerLane<U32> places = spill(placed.indices);
  for (const int lane : EachLane(far)) places[lane] = pages.place_of(base + indices[lane]);
  placed.indices = hn::Load(d, places.data());
  placed.is_row = false;
  return placed;
}

// What the sets have and the marks do not, an earlier block has touched.
HWY_FLATTEN void access_marked(BufferUse& use, const MarkClock& clock, Warp& warp,
                               std::span<const Access> so_far) {
  const Access& access = so_far.back();
  const BufferRules& rules = *use.rules;
  const U64 base = access.base >> rules.shift();
  const bool writes = access.op->info->role == Role::store;
  BitSet& read = allocated(use.touched.read, use);
  BitSet& written = allocated(use.touched.written, use);
  MarkPages& pages = use.pages;
  const Marker marker(clock, warp);
  for_each_vector(access, rules.shift(), [&](const Granules& granules) HWY_ATTR {
    const Granules placed = place(pages, base, granules);
    const MarkVector last_write = load_marks(pages.writes.data(), placed);
    MarkVector last_reads = load_marks(pages.reads.data(), placed);
    const LaneMask unwritten = marker.unmarked(placed, last_write);
    const LaneMask unread = marker.unmarked(placed, last_reads);
    if (unwritten != 0 && (unwritten & find(written, base, granules)) != 0) throw Doubt{};
    const LaneMask read_elsewhere = unread != 0 ? unread & find(read, base, granules) : 0;

    if (writes) {
      if (read_elsewhere != 0) throw Doubt{};
      marker.require_after(placed, last_reads);
      marker.mark_write(pages.writes.data(), placed, last_write, so_far, granules.indices,
                        rules.shift(), 0);
      if (unwritten != 0) insert(written, base, granules);
      note_progress(use, warp, unwritten != 0);
      return;
    }
    if (unwritten != 0 && !rules.is_all_defined() &&
        (unwritten & ~find(rules.defined(), base, granules)) != 0) {
      throw Doubt{};
    }
    marker.require_after(placed, last_write);
    pages.has_reads_elsewhere |= read_elsewhere != 0;
    last_reads =
        hn::IfThenElse(vector_mask(Tag<Mark>(), read_elsewhere, 0), splat(kUnsettled), last_reads);
    marker.mark_read(pages.reads.data(), placed, last_reads);
    if (unread != 0) insert(read, base, granules);
  });
}

HWY_FLATTEN void screen(BufferUse& use, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses) {
  const BufferRules& rules = *use.rules;
  const OpInfo& info = *accesses.front().op->info;
  const Role role = info.ordering.is_strong() ? Role::atomic : info.role;
  const bool is_writable = accesses.front().array->is_writable;
  const bool is_marked = use.marks_all && is_writable && role != Role::atomic;
  Warp* warp = &lead;
  for (std::size_t done = 0; done < accesses.size();) {
    const auto some =
        accesses.subspan(done, is_marked ? 1 : count_joined(accesses.subspan(done), rules.shift()));
    done += some.size();
    if (is_marked) {
      access_marked(use, clock, *warp, accesses.first(done));
    } else if (!is_writable) {
      if (!has_all(rules.defined(), some, rules.shift())) throw Doubt{};
    } else if (role == Role::atomic) {
      insert(allocated(use.touched.updated, use), some, rules.shift());
    } else if (role == Role::load) {
      read_unmarked(use, clock, *warp, some);
    } else {
      write_unmarked(use, clock, *warp, some);
    }
    for (std::size_t i = 0; i < some.size(); ++i) warp = warp->follower;
  }
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(screen);
void screen_buffer(BufferUse& use, const MarkClock& clock, Warp& lead,
                   std::span<const Access> accesses) {
  if (!accesses.front().array->is_writable && use.rules->is_all_defined()) return;
  HWY_DYNAMIC_DISPATCH(screen)(use, clock, lead, accesses);
}
}  // namespace kc::cpu
#endif
