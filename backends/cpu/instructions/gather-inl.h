// Reads 32-bit words by index, a vector at a time. Highway includes this once for each SIMD target.

#if defined(KC_GATHER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KC_GATHER_INL_H
#undef KC_GATHER_INL_H
#else
#define KC_GATHER_INL_H
#endif

#include "backends/cpu/instructions/per_lane-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {

using Words = hn::Vec<Tag<U32>>;

/// The part of `lanes` that the vector of words starting at lane `first` covers, from bit 0.
HWY_INLINE LaneMask lanes_of_vector(LaneMask lanes, std::size_t first) {
  return lanes >> first & first_lanes(static_cast<S64>(hn::Lanes(Tag<U32>())));
}

/// Whether each lane `i` of `lanes` has the index `first + i`.
HWY_INLINE bool is_row(Words indices, LaneMask lanes, S64 first) {
  const Tag<U32> d;
  const Words row = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<U32>(first)));
  return (lanes & ~lane_mask(d, hn::Eq(indices, row), 0)) == 0;
}

/// From the two vectors at `words`. Only the low bits of each index count.
HWY_INLINE Words look_up(const U32* words, Words indices) {
  const Tag<U32> d;
  const auto count = static_cast<U32>(hn::Lanes(d));
  const auto places = hn::IndicesFromVec(d, hn::And(indices, hn::Set(d, count - 1)));
  return hn::IfThenElse(hn::TestBit(indices, hn::Set(d, count)),
                        hn::TableLookupLanes(hn::LoadU(d, words + count), places),
                        hn::TableLookupLanes(hn::LoadU(d, words), places));
}

/// Every index must be safe to read, and so must the first `readable` words. Only `lanes` matter,
/// of which one has the index `lead`.
HWY_INLINE Words gather(const U32* words, U64 readable, Words indices, LaneMask lanes, U32 lead) {
  const Tag<U32> d;
  const auto count = static_cast<U32>(hn::Lanes(d));
  // A gather is slow, and the lanes often read within two vectors.
  const U32 first = lead & ~(count - 1);
  const Words near = hn::Sub(indices, hn::Set(d, first));
  if ((lanes & ~lane_mask(d, hn::Lt(near, hn::Set(d, 2 * count)), 0)) != 0 ||
      first + 2 * count > readable) {
    return hn::GatherIndex(d, words, hn::BitCast(hn::RebindToSigned<decltype(d)>(), indices));
  }
  return look_up(words + first, near);
}

}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
