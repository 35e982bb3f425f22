// Loads and stores.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/memory.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/locate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE T read(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

// A gather is slow, and a vector's lanes often read within one vector's length of each other.
HWY_INLINE void gather_words(const Access& access, std::size_t skip, PerLane<U32>& result) {
  const Tag<U32> d;
  const hn::RebindToSigned<decltype(d)> signed_d;
  const auto* const words = reinterpret_cast<const U32*>(access.array->data + access.base + skip);
  const auto span = static_cast<U32>(hn::Lanes(d) * sizeof(U32));
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const auto offsets = hn::Load(d, &access.offsets[i]);
    const U32 first = access.offsets[i];
    const auto past_first = hn::Sub(offsets, hn::Set(d, first));
    if (hn::AllTrue(d, hn::Lt(past_first, hn::Set(d, span))) &&
        access.base + skip + first + span <= access.array->size) {
      const auto indices = hn::IndicesFromVec(d, hn::ShiftRight<2>(past_first));
      hn::Store(hn::TableLookupLanes(hn::LoadU(d, words + first / 4), indices), d, &result[i]);
    } else {
      hn::Store(hn::GatherOffset(d, words, hn::BitCast(signed_d, offsets)), d, &result[i]);
    }
  }
}

// Component `index` of the `Count` that each lane reads.
template <class T, int Count>
HWY_INLINE void read_component(const Access& access, int index, PerLane<Lane<T>>& result) {
  const std::byte* const data = access.array->data + access.base + index * sizeof(T);
  if (access.pattern == Access::Pattern::contiguous) {
    const std::byte* const first = data + access.start;
    for (std::size_t i = 0; i < kWarpSize; ++i)
      result[i] = to_lane(read<T>(first + i * Count * sizeof(T)));
  } else if (access.pattern == Access::Pattern::uniform) {
    const Lane<T> value = to_lane(read<T>(data + access.start));
    for (int i = 0; i < kWarpSize; ++i) result[i] = value;
  } else if constexpr (sizeof(T) == 4) {
    gather_words(access, index * sizeof(T), result);
  } else {
    for (int i = 0; i < kWarpSize; ++i) result[i] = to_lane(read<T>(data + access.offsets[i]));
  }
}

template <class T, int Count>
const Op* load(const Op& op, Warp& warp) {
  const LaneMask strays =
      for_each_access(op, warp, op.slots[Count], false, locate, [&](Access& access) HWY_ATTR {
        if (op.info->ordering.is_strong()) warp.note_poll(access.array->space);
        warp.machine->notify_access(warp, access);
        for (int index = 0; index < Count; ++index) {
          PerLane<Lane<T>> result;
          read_component<T, Count>(access, index, result);
          commit(warp.lanes<Lane<T>>(op.slots[index]), result, access.lanes);
        }
      });
  for (const int lane : EachLane(strays)) {
    for (int index = 0; index < Count; ++index) warp.lanes<Lane<T>>(op.slots[index])[lane] = 0;
  }
  return &op + 1;
}

template <class T, int Count>
const Op* store(const Op& op, Warp& warp) {
  using Vector = std::array<T, Count>;
  PerLane<Vector> values;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (int index = 0; index < Count; ++index) {
      values[lane][index] = from_lane<T>(warp.lanes<Lane<T>>(op.slots[1 + index])[lane]);
    }
  }
  for_each_access(op, warp, op.slots[0], true, locate, [&](Access& access) HWY_ATTR {
    access.values = reinterpret_cast<const std::byte*>(values.data());
    warp.machine->notify_access(warp, access);
    std::byte* const data = access.array->data + access.base;
    if (access.pattern == Access::Pattern::contiguous && access.lanes == kAllLanes) {
      std::memcpy(data + access.start, values.data(), kWarpSize * sizeof(Vector));
      return;
    }
    for (const int lane : EachLane(access.lanes)) {
      std::memcpy(data + access.offsets[lane], &values[lane], sizeof(Vector));
    }
  });
  return &op + 1;
}

template <class T, int Count>
void add_rows_for(Table& table) {
  const std::string form = ".v" + std::to_string(Count) + suffix_of<T>();
  table["$load" + form].run = load<T, Count>;
  if constexpr (std::is_unsigned_v<T>) table["$store" + form].run = store<T, Count>;
}

template <class... Types>
void add_rows_of(Table& table) {
  ((add_rows_for<Types, 1>(table), add_rows_for<Types, 2>(table), add_rows_for<Types, 4>(table)),
   ...);
}

void add_rows(Table& table) { add_rows_of<U8, S8, U16, S16, U32, U64>(table); }

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_memory_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
