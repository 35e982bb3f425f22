// Loads and stores.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/memory.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/quiet_loads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE T read(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

HWY_INLINE void gather_words(const Access& access, PerLane<U32>& result) {
  const Tag<U32> d;
  const Array& array = *access.array;
  const auto* const words = reinterpret_cast<const U32*>(array.data + access.base);
  const U64 readable = array.thread_stride != 0 ? 0 : (array.size + array.slack - access.base) / 4;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const LaneMask lanes = lanes_of_vector(access.lanes, i);
    const U32 lead = access.offsets[i + (lanes == 0 ? 0 : first_lane(lanes))];
    const Words indices = hn::ShiftRight<2>(hn::Load(d, &access.offsets[i]));
    hn::Store(gather(words, readable, indices, lanes, lead / 4), d, &result[i]);
  }
}

// `values` has `Count` components for each lane.
template <class T, int Count>
HWY_INLINE void unpack(const Op& op, Warp& warp, const std::byte* values, LaneMask lanes) {
  std::array<PerLane<Lane<T>>, Count> results;
  for (std::size_t lane = 0; lane < kWarpSize; ++lane) {
    for (int index = 0; index < Count; ++index) {
      results[index][lane] = to_lane(read<T>(values + (lane * Count + index) * sizeof(T)));
    }
  }
  for (int index = 0; index < Count; ++index)
    commit(warp.lanes<Lane<T>>(op.slots[index]), results[index], lanes);
}

template <class T, int Count>
HWY_INLINE void load_lanes(const Op& op, Warp& warp, const Access& access) {
  const std::byte* const data = access.array->data + access.base;
  if (access.pattern == Access::Pattern::contiguous) {
    unpack<T, Count>(op, warp, data + access.start, access.lanes);
  } else if (access.pattern == Access::Pattern::uniform) {
    for (int index = 0; index < Count; ++index) {
      PerLane<Lane<T>> result;
      const Lane<T> value = to_lane(read<T>(data + access.start + index * sizeof(T)));
      for (int lane = 0; lane < kWarpSize; ++lane) result[lane] = value;
      commit(warp.lanes<Lane<T>>(op.slots[index]), result, access.lanes);
    }
  } else if constexpr (sizeof(T) == 4 && Count == 1) {
    PerLane<U32> result;
    gather_words(access, result);
    commit(warp.lanes<U32>(op.slots[0]), result, access.lanes);
  } else {
    PerLane<std::array<T, Count>> values;
    for (int lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(&values[lane], data + access.offsets[lane], sizeof values[0]);
    unpack<T, Count>(op, warp, reinterpret_cast<const std::byte*>(values.data()), access.lanes);
  }
}

template <class T, int Count>
void perform_loads(const Op& op, Warp& lead, std::span<Access> accesses) {
  lead.machine->notify_accesses(lead, accesses);
  const bool polls = op.info->ordering.is_strong();
  for (Warp* next = &lead; const Access& access : accesses) {
    Warp& warp = *std::exchange(next, next->follower);
    if (polls) warp.note_poll(access.array->space);
    load_lanes<T, Count>(op, warp, access);
  }
}

template <class T, int Count>
const Op* load(const Op& op, Warp& lead) {
  Warp* rest = &lead;
  if constexpr (sizeof(T) == 4 && Count == 1) {
    const Reach reach = reach_of_gang(op, lead, op.slots[Count], false);
    if (reach.array != nullptr && reach.array->has_quiet_loads && !op.info->ordering.is_strong()) {
      rest = op.wide_address ? load_words_quietly<U64>(op, reach, lead)
                             : load_words_quietly<U32>(op, reach, lead);
      if (rest == nullptr) return &op + 1;
    }
  }
  return access_memory(op, *rest, op.slots[Count], false, perform_loads<T, Count>);
}

template <std::size_t Size>
HWY_INLINE void store_each(const Access& access, LaneMask lanes) {
  std::byte* const data = access.array->data + access.base;
  const std::byte* const values = access.values;
  for (const int lane : EachLane(lanes))
    std::memcpy(data + access.offsets[lane], values + lane * Size, Size);
}

// Another thread may own the words beside a lane's, so only a true masked store will do.
HWY_INLINE void store_words(const Access& access) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const Tag<U32> d;
  auto* const words = reinterpret_cast<U32*>(access.array->data + access.base);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kWarpSize; i += hn::Lanes(d)) {
    const LaneMask lanes = lanes_of_vector(access.lanes, i);
    if (lanes == 0) continue;
    const S64 first = S64{access.offsets[i + first_lane(lanes)] / 4} - first_lane(lanes);
    if (first >= 0 && is_row(hn::ShiftRight<2>(hn::Load(d, &access.offsets[i])), lanes, first)) {
      hn::BlendedStore(hn::Load(d, reinterpret_cast<const U32*>(access.values) + i),
                       vector_mask(d, lanes, 0), d, words + first);
    } else {
      store_each<4>(access, lanes << i);
    }
  }
#else
  store_each<4>(access, access.lanes);
#endif
}

template <std::size_t Size>
HWY_NOINLINE void store_lanes(std::span<const Access> accesses) {
  for (const Access& access : accesses) {
    if (access.pattern == Access::Pattern::contiguous && access.lanes == kAllLanes) {
      auto* const to = reinterpret_cast<U8*>(access.array->data + access.base + access.start);
      const auto* const from = reinterpret_cast<const U8*>(access.values);
      const hn::CappedTag<U8, kWarpSize * Size> bytes;
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < kWarpSize * Size; i += hn::Lanes(bytes))
        hn::StoreU(hn::Load(bytes, from + i), bytes, to + i);
    } else if constexpr (Size == 4) {
      store_words(access);
    } else {
      store_each<Size>(access, access.lanes);
    }
  }
}

template <class T, int Count>
void perform_stores(const Op& op, Warp& lead, std::span<Access> accesses) {
  using Vector = std::array<T, Count>;
  std::array<PerLane<Vector>, kMostInGang> packed;
  Warp* warp = &lead;
  for (std::size_t i = 0; i < accesses.size(); ++i, warp = warp->follower) {
    if constexpr (sizeof(Vector) == sizeof(Lane<T>) && Count == 1) {
      accesses[i].values = warp->registers + op.slots[1];
    } else {
      PerLane<Vector> values;
      for (int lane = 0; lane < kWarpSize; ++lane) {
        for (int index = 0; index < Count; ++index) {
          values[lane][index] = from_lane<T>(warp->lanes<Lane<T>>(op.slots[1 + index])[lane]);
        }
      }
      packed[i] = values;
      accesses[i].values = reinterpret_cast<const std::byte*>(packed[i].data());
    }
  }
  lead.machine->notify_accesses(lead, accesses);
  store_lanes<sizeof(Vector)>(accesses);
}

template <class T, int Count>
const Op* store(const Op& op, Warp& lead) {
  return access_memory(op, lead, op.slots[0], true, perform_stores<T, Count>);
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
