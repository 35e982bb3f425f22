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

// Calls `visit(marker, granules, writes, reads, so_far)`, where `so_far` ends with their access.
template <class Visit>
HWY_INLINE void for_each_vector_of_gang(BlockArray& array, const MarkClock clock, Warp& lead,
                                        std::span<const Access> accesses, Visit visit) {
  const int shift = array.shift;
  Mark* const reads = array.marks_all ? array.reads.data() : nullptr;
  const Warp* warp = &lead;
  for (std::size_t i = 0; i < accesses.size(); ++i, warp = warp->follower) {
    const Marker marker(clock, *warp);
    Mark* const writes = array.writes.data() + (accesses[i].base >> shift);
    for_each_vector(accesses[i], shift, [&](const Granules& granules) HWY_ATTR {
      visit(marker, granules, writes, reads, accesses.first(i + 1));
    });
  }
}

HWY_FLATTEN void read(BlockArray& array, const MarkClock& clock, Warp& lead,
                      std::span<const Access> accesses) {
  if (array.has_unmarked_updates) retry_with_marks(array);
  array.has_unmarked_reads = !array.marks_all && !array.is_private;
  const bool looks_at_writes = array.is_written || array.defined != array.writes.size();
  if (!looks_at_writes && !array.marks_all) {
    array.memory->has_quiet_loads = !array.is_private;
    return;
  }
  for_each_vector_of_gang(array, clock, lead, accesses,
                          [&](const Marker& marker, const Granules& granules, const Mark* writes,
                              Mark* reads, std::span<const Access>) HWY_ATTR {
                            if (looks_at_writes) {
                              const MarkVector written = load_marks(writes, granules);
                              if (marker.unmarked(granules, written) != 0) throw Doubt{};
                              marker.require_after(granules, written);
                            }
                            if (reads != nullptr)
                              marker.mark_read(reads, granules, load_marks(reads, granules));
                          });
}

HWY_FLATTEN void write(BlockArray& array, const MarkClock& clock, Warp& lead,
                       std::span<const Access> accesses) {
  if (array.has_unmarked_reads || array.has_unmarked_updates) retry_with_marks(array);
  array.is_written = true;
  const int shift = array.shift;
  std::size_t defined = 0;
  for_each_vector_of_gang(array, clock, lead, accesses,
                          [&](const Marker& marker, const Granules& granules, Mark* writes,
                              const Mark* reads, std::span<const Access> so_far) HWY_ATTR {
                            if (reads != nullptr)
                              marker.require_after(granules, load_marks(reads, granules));
                            const MarkVector old = load_marks(writes, granules);
                            const LaneMask repeated = marker.mark_write(
                                writes, granules, old, so_far, granules.indices, shift);
                            defined += std::popcount(marker.unmarked(granules, old) & ~repeated);
                          });
  array.defined += defined;
}

HWY_FLATTEN void update(BlockArray& array, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses) {
  if (array.is_private) throw Doubt{};
  if (array.has_unmarked_reads) retry_with_marks(array);
  if (!array.marks_all && !array.is_written && array.defined == array.writes.size()) {
    array.has_unmarked_updates = true;
    return;
  }
  array.is_written = true;
  for_each_vector_of_gang(array, clock, lead, accesses,
                          [&](const Marker& marker, const Granules& granules, Mark* writes,
                              const Mark* reads, std::span<const Access>) HWY_ATTR {
                            if (reads != nullptr)
                              marker.require_before_barrier(granules, load_marks(reads, granules));
                            const MarkVector old = load_marks(writes, granules);
                            if (marker.unmarked(granules, old) != 0) throw Doubt{};
                            marker.mark_update(writes, granules, old);
                          });
}

void screen(BlockArray& array, const MarkClock& clock, Warp& lead,
            std::span<const Access> accesses) {
  const Access& first = accesses.front();
  const Role role = first.op->info->role;
  if (role == Role::store && (array.shift < 0 || first.size >> array.shift == 0)) {
    fit_granules(array, first.size);
  }
  if (array.shift < 0) throw Doubt{};
  (role == Role::load ? read : role == Role::store ? write : update)(array, clock, lead, accesses);
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(screen);
void screen_block_array(BlockArray& array, const MarkClock& clock, Warp& lead,
                        std::span<const Access> accesses) {
  HWY_DYNAMIC_DISPATCH(screen)(array, clock, lead, accesses);
}
}  // namespace kc::cpu
#endif
