// Turns a warp's addresses into an `Access`. Highway includes this once for each SIMD target.

#include <algorithm>

#include "backends/cpu/instructions/addressing.h"

#if defined(KC_LOCATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_LOCATE_INL_H
#undef KC_LOCATE_INL_H
#else
#define KC_LOCATE_INL_H
#endif

#include "backends/cpu/instructions/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

/// How far a vector of lanes' addresses are past `origin`; all ones where that is 4 GiB or more.
template <class Address>
HWY_INLINE Words measure_from(const Address* addresses, U64 origin) {
  const Tag<U32> d;
  if constexpr (sizeof(Address) == 4) {
    return hn::Sub(hn::Load(d, addresses), hn::Set(d, static_cast<U32>(origin)));
  } else {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(d, static_cast<U32>(std::min<U64>(addresses[0] - origin, UINT32_MAX)));
#else
    const hn::Repartition<U64, decltype(d)> wide;
    const auto start = hn::Set(wide, origin);
    const auto low = hn::BitCast(d, hn::Sub(hn::Load(wide, addresses), start));
    const auto high = hn::BitCast(d, hn::Sub(hn::Load(wide, addresses + hn::Lanes(wide)), start));
    return hn::IfThenElse(hn::Eq(hn::ConcatOdd(d, high, low), hn::Zero(d)),
                          hn::ConcatEven(d, high, low), hn::Set(d, UINT32_MAX));
#endif
  }
}

/// Whether each of `lanes` has the address `first + lane * step`. That is 0 or a power of two.
template <class Address>
HWY_INLINE bool is_in_step(const Address* addresses, LaneMask lanes, Address first, U32 step) {
  const Tag<Address> d;
  const auto steps = hn::ShiftLeftSame(hn::Iota(d, 0), std::countr_zero(step | 1U << 31));
  auto expected = hn::Add(hn::Set(d, first), step == 0 ? hn::Zero(d) : steps);
  auto differences = hn::Zero(d);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const auto difference = hn::Xor(hn::Load(d, addresses + i), expected);
    differences = hn::Or(
        differences,
        lanes == kAllLanes ? difference : hn::IfThenElseZero(vector_mask(d, lanes, i), difference));
    expected = hn::Add(expected, hn::Set(d, static_cast<Address>(hn::Lanes(d) * step)));
  }
  return hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
}

template <class Address>
HWY_INLINE void locate_at(const Op& op, U32 size, const Reach& reach, const Warp& warp,
                          const Address* addresses, LaneMask lanes, Access& access) {
  const Tag<U32> d;
  const int lead = first_lane(lanes);
  const U32 stride = reach.array->thread_stride;
  access.op = &op;
  access.array = reach.array;
  access.size = size;
  access.base = reach.base;
  access.values = nullptr;

  const Address first = addresses[lead] - lead * size;
  const auto start = static_cast<Address>(first - reach.origin);
  // The last lane alone rules out most other patterns.
  const int last = static_cast<int>(std::bit_width(lanes)) - 1;
  if (addresses[last] == first + last * size && last != lead && stride == 0 &&
      start <= reach.last && start + (kWarpSize - 1) * size <= reach.last &&
      (start & (size - 1)) == 0 && is_in_step(addresses, lanes, first, size)) {
    access.lanes = lanes;
    access.start = static_cast<U32>(start);
    access.pattern = Access::Pattern::contiguous;
    const Words steps = hn::ShiftLeftSame(hn::Iota(d, 0), std::countr_zero(size));
    HWY_UNROLL(4)
    for (U32 i = 0; i < kWarpSize; i += hn::Lanes(d))
      hn::Store(hn::Add(hn::Set(d, static_cast<U32>(start) + i * size), steps), d,
                &access.offsets[i]);
    return;
  }

  const auto lead_offset = static_cast<U32>(addresses[lead] - reach.origin);
  LaneMask valid = 0;
  LaneMask same = 0;
  HWY_UNROLL(4)
  for (U32 i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const Words offsets = measure_from(addresses + i, reach.origin);
    const auto is_valid = hn::And(hn::Eq(hn::And(offsets, hn::Set(d, size - 1)), hn::Zero(d)),
                                  hn::Lt(offsets, hn::Set(d, reach.last + 1)));
    valid |= lane_mask(d, is_valid, i);
    same |= lane_mask(d, hn::Eq(offsets, hn::Set(d, lead_offset)), i);
    hn::Store(hn::IfThenElse(is_valid, offsets, hn::Set(d, lead_offset)), d, &access.offsets[i]);
  }

  lanes &= valid;
  access.lanes = lanes;
  access.start = lead_offset;
  access.pattern = (lanes & ~same) == 0 ? Access::Pattern::uniform : Access::Pattern::scattered;
  if (stride != 0) [[unlikely]] {
    access.base = U64{stride} * warp.thread(0);
    for (U32 i = 0; i < kWarpSize; ++i) access.offsets[i] += i * stride;
    access.pattern = Access::Pattern::scattered;
  }
}

/// A `Locator`.
inline void locate(const Op& op, const Reach& reach, const Warp& warp, const std::byte* addresses,
                   LaneMask lanes, Access& access) {
  if (op.wide_address) {
    locate_at(op, op.size, reach, warp, reinterpret_cast<const U64*>(addresses), lanes, access);
  } else {
    locate_at(op, op.size, reach, warp, reinterpret_cast<const U32*>(addresses), lanes, access);
  }
}

/// Returns how many warps there are, or 0 if a lane is out of reach.
template <class Address>
HWY_INLINE std::size_t locate_gang(const Op& op, const Reach reach, Warp& lead, std::size_t slot,
                                   Access* accesses) {
  const U32 size = op.size;
  Access* access = accesses;
  for (const Warp& warp : EachWarp(lead)) {
    const LaneMask active = warp.active;
    // The first case compiles to much less.
    if (active == kAllLanes && size == 4) {
      locate_at(op, 4, reach, warp, warp.lanes<Address>(slot), kAllLanes, *access);
    } else {
      locate_at(op, size, reach, warp, warp.lanes<Address>(slot), active, *access);
    }
    if (access++->lanes != active) return 0;
  }
  return access - accesses;
}

HWY_INLINE Reach reach_of_gang(const Op& op, const Warp& lead, std::size_t slot, bool writes) {
  return reach_of(op, lead, lead.registers + slot, first_lane(lead.active), writes);
}

/// Executes a memory op whose address is in `slot`.
inline HWY_NOINLINE const Op* access_memory(const Op& op, Warp& lead, std::size_t slot, bool writes,
                                            Performer perform) {
  std::array<Access, kMostInGang> accesses;
  const Reach reach = reach_of_gang(op, lead, slot, writes);
  const std::size_t count = reach.array == nullptr ? 0
                            : op.wide_address
                                ? locate_gang<U64>(op, reach, lead, slot, accesses.data())
                                : locate_gang<U32>(op, reach, lead, slot, accesses.data());
  if (count != 0) [[likely]] {
    perform(op, lead, {accesses.data(), count});
  } else {
    access_in_parts(op, lead, locate, perform);
  }
  return &op + 1;
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
