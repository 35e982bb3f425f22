// Turns a warp's addresses into an `Access`. Highway includes this once for each SIMD target.

#include <algorithm>

#include "backends/cpu/instructions/addressing.h"

#if defined(KC_LOCATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_LOCATE_INL_H
#undef KC_LOCATE_INL_H
#else
#define KC_LOCATE_INL_H
#endif

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

// One access stays within this many bytes, so that its offsets fit a gather's 32-bit lanes.
inline constexpr U64 kAccessWindow = U64{1} << 30;

/// How far each lane's address is past `origin`; all ones where that is outside the window.
HWY_INLINE void measure_from(const Op& op, const std::byte* addresses, U64 origin,
                             PerLane<U32>& offsets) {
  if (!op.wide_address) {
    const auto* const narrow = reinterpret_cast<const U32*>(addresses);
    for (int i = 0; i < kWarpSize; ++i) offsets[i] = narrow[i] - static_cast<U32>(origin);
    return;
  }
  const auto* const wide = reinterpret_cast<const U64*>(addresses);
  for (int i = 0; i < kWarpSize; ++i) {
    const U64 distance = wide[i] - origin;
    offsets[i] = static_cast<U32>(distance) | (static_cast<U32>(distance >> 32) != 0 ? ~0U : 0);
  }
}

/// Whether every lane's address is `size` past that of the lane before.
template <class T>
HWY_INLINE bool is_in_step(const std::byte* addresses, U32 size) {
  const Tag<T> d;
  const auto* const lanes = reinterpret_cast<const T*>(addresses);
  auto expected =
      hn::Add(hn::Set(d, lanes[0]), hn::ShiftLeftSame(hn::Iota(d, 0), std::countr_zero(size)));
  auto differences = hn::Zero(d);
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    differences = hn::Or(differences, hn::Xor(hn::Load(d, lanes + i), expected));
    expected = hn::Add(expected, hn::Set(d, static_cast<T>(hn::Lanes(d) * size)));
  }
  return hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
}

/// A `Locator`.
inline void locate(const Op& op, const Warp& warp, const std::byte* addresses, LaneMask lanes,
                   bool writes, Access& access) {
  const int lead = first_lane(lanes);
  const Target target = target_of(op, warp, addresses, lead);
  const U32 size = op.size;
  access.lanes = 0;
  if (!target.holds(size) || (writes && !target.array->is_writable)) return;

  const Array& array = *target.array;
  const U64 base = target.offset() & ~(kAccessWindow - 1);
  auto lead_offset = static_cast<U32>(target.offset() - base);
  const auto last = static_cast<U32>(std::min(array.size - base, kAccessWindow) - size);
  access.op = &op;
  access.array = target.array;
  access.size = size;
  access.base = base;
  access.values = nullptr;

  if (lanes == kAllLanes && array.thread_stride == 0 && (lead_offset & (size - 1)) == 0 &&
      lead_offset + (kWarpSize - 1) * size <= last &&
      (op.wide_address ? is_in_step<U64>(addresses, size) : is_in_step<U32>(addresses, size))) {
    access.lanes = lanes;
    access.start = lead_offset;
    access.pattern = Access::Pattern::contiguous;
    for (U32 i = 0; i < kWarpSize; ++i)
      access.offsets[i] = lead_offset + (i << std::countr_zero(size));
    return;
  }

  const U64 lead_address = op.wide_address ? reinterpret_cast<const U64*>(addresses)[lead]
                                           : reinterpret_cast<const U32*>(addresses)[lead];
  measure_from(op, addresses, lead_address - lead_offset, access.offsets);
  const Tag<U32> d;
  const U32 start = lead_offset - lead * size;
  LaneMask valid = 0;
  LaneMask in_step = 0;
  LaneMask same = 0;
  for (U32 i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const auto offsets = hn::Load(d, &access.offsets[i]);
    const auto is_valid = hn::And(hn::Eq(hn::And(offsets, hn::Set(d, size - 1)), hn::Zero(d)),
                                  hn::Lt(offsets, hn::Set(d, last + 1)));
    const auto stepped = hn::Add(hn::Set(d, start + i * size),
                                 hn::ShiftLeftSame(hn::Iota(d, 0), std::countr_zero(size)));
    valid |= lane_mask(d, is_valid, i);
    in_step |= lane_mask(d, hn::Eq(offsets, stepped), i);
    same |= lane_mask(d, hn::Eq(offsets, hn::Set(d, lead_offset)), i);
    hn::Store(hn::IfThenElse(is_valid, offsets, hn::Set(d, lead_offset)), d, &access.offsets[i]);
  }

  lanes &= valid;
  access.lanes = lanes;
  access.start = start;
  if (array.thread_stride != 0) {
    access.base = U64{array.thread_stride} * warp.thread(0);
    const U32 stride = array.thread_stride;
    for (U32 i = 0; i < kWarpSize; ++i) access.offsets[i] += i * stride;
    access.pattern = Access::Pattern::scattered;
  } else if ((lanes & ~same) == 0) {
    access.start = lead_offset;
    access.pattern = Access::Pattern::uniform;
  } else if ((lanes & ~in_step) == 0 && U64{start} + (kWarpSize - 1) * size <= last) {
    access.pattern = Access::Pattern::contiguous;
  } else {
    access.pattern = Access::Pattern::scattered;
  }
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
