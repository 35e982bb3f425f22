// Atomic operations. The lanes of a warp take their turns as the schedule says.

#include <algorithm>

#include "backends/cpu/instructions/mbarrier.h"
#include "backends/cpu/instructions/small_floats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/instructions/atomics.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/instructions/locate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kc::cpu::HWY_NAMESPACE {
namespace {

template <class T>
T add(T old, T b) {
  return old + b;
}
template <class T>
T minimum(T old, T b) {
  return std::min(old, b);
}
template <class T>
T maximum(T old, T b) {
  return std::max(old, b);
}
template <class T>
T bit_and(T old, T b) {
  return old & b;
}
template <class T>
T bit_or(T old, T b) {
  return old | b;
}
template <class T>
T bit_xor(T old, T b) {
  return old ^ b;
}
template <class T>
T exchange(T /*old*/, T b) {
  return b;
}
template <class T>
T compare_and_swap(T old, T expected, T b) {
  return old == expected ? b : old;
}
U32 increment(U32 old, U32 limit) { return old >= limit ? 0 : old + 1; }
U32 decrement(U32 old, U32 limit) { return old == 0 || old > limit ? limit : old - 1; }
float add_exactly(float old, float b) { return canonical(old + b); }
float add_flushed(float old, float b) { return flush(add_exactly(flush(old), flush(b))); }

// The output is the old value. The inputs are the address and one or two operands.
template <class T, auto Combine>
HWY_INLINE bool update_lanes(const Op& op, Warp& warp, const Access& access) {
  constexpr bool kTakesOne = std::is_invocable_v<decltype(Combine), T, T>;
  std::byte* const data = access.array->data + access.base;
  Lane<T>* const olds = warp.lanes<Lane<T>>(op.slots[0]);
  const Lane<T>* const firsts = warp.lanes<Lane<T>>(op.slots[2]);
  const Lane<T>* const seconds = warp.lanes<Lane<T>>(op.slots[3]);
  Lane<T> changes = 0;
  for (const int lane : warp.machine->turns(access)) {
    std::byte* const at = data + access.offsets[lane];
    T old;
    std::memcpy(&old, at, sizeof old);
    T updated;
    if constexpr (kTakesOne) {
      updated = Combine(old, from_lane<T>(firsts[lane]));
    } else {
      updated = Combine(old, from_lane<T>(firsts[lane]), from_lane<T>(seconds[lane]));
    }
    std::memcpy(at, &updated, sizeof updated);
    olds[lane] = to_lane(old);
    changes |= to_lane(updated) ^ to_lane(old);
  }
  return changes != 0;
}

template <class T, auto Combine, auto CombineGlobal>
void perform_atomics(const Op& op, Warp& lead, std::span<Access> accesses) {
  Machine& machine = *lead.machine;
  const Space space = accesses.front().array->space;
  machine.notify_accesses(lead, accesses);
  if (space == Space::global && machine.defers_atomics()) return;
  for (Warp* next = &lead; const Access& access : accesses) {
    Warp& warp = *std::exchange(next, next->follower);
    const bool changed = space == Space::global ? update_lanes<T, CombineGlobal>(op, warp, access)
                                                : update_lanes<T, Combine>(op, warp, access);
    if (changed) {
      machine.note_atomic_change();
    } else if (!op.info->is_reduction) {
      warp.note_poll(space);
    }
  }
}

template <class T, auto Combine, auto CombineGlobal>
const Op* execute(const Op& op, Warp& lead) {
  return access_memory(op, lead, op.slots[1], true, perform_atomics<T, Combine, CombineGlobal>);
}

template <class T, auto Combine>
void update_at(std::byte* at, U64 operand) {
  T value;
  std::memcpy(&value, at, sizeof value);
  value = Combine(value, from_lane<T>(static_cast<Lane<T>>(operand)));
  std::memcpy(at, &value, sizeof value);
}

template <class T, auto Combine, auto CombineGlobal = Combine>
Row atomic(Flow flow = Flow::mixes) {
  Row row{.run = execute<T, Combine, CombineGlobal>, .flow = flow};
  if constexpr (std::is_invocable_v<decltype(Combine), T, T>)
    row.update = update_at<T, CombineGlobal>;
  return row;
}

Row commuting(Row row) {
  row.commutes = true;
  return row;
}

template <class T>
void add_rows_for(Table& table) {
  using Signed = std::make_signed_t<T>;
  const std::string bits = bits_suffix_of<T>();
  table["atom.add" + suffix_of<T>()] = commuting(atomic<T, add<T>>());
  table["atom.min" + suffix_of<T>()] = commuting(atomic<T, minimum<T>>());
  table["atom.max" + suffix_of<T>()] = commuting(atomic<T, maximum<T>>());
  table["atom.min" + suffix_of<Signed>()] = commuting(atomic<Signed, minimum<Signed>>());
  table["atom.max" + suffix_of<Signed>()] = commuting(atomic<Signed, maximum<Signed>>());
  table["atom.and" + bits] = commuting(atomic<T, bit_and<T>>(Flow::bitwise_and));
  table["atom.or" + bits] = commuting(atomic<T, bit_or<T>>(Flow::bitwise_or));
  table["atom.xor" + bits] = commuting(atomic<T, bit_xor<T>>(Flow::bitwise));
  table["atom.exch" + bits] = atomic<T, exchange<T>>(Flow::moves);
  table["atom.cas" + bits] = atomic<T, compare_and_swap<T>>(Flow::selects);
}

template <class F>
void add_small_floats(Table& table, const std::string& type) {
  table["atom.add.noftz" + type] = atomic<U16, add_small<F>>();
  table["atom.add.noftz" + type + "x2"] =
      atomic<U32, both_halves<add_small<F>, U32, U32>>(Flow::halves);
}

void add_rows(Table& table) {
  add_rows_for<U32>(table);
  add_rows_for<U64>(table);
  table["atom.cas.b16"] = atomic<U16, compare_and_swap<U16>>(Flow::selects);
  table["$mbarrier.arrive"] = atomic<U64, mbarrier::arrive>();
  table["atom.add.s32"] = table["atom.add.u32"];
  table["atom.inc.u32"] = atomic<U32, increment>();
  table["atom.dec.u32"] = atomic<U32, decrement>();
  // Only global memory flushes subnormals.
  table["atom.add.f32"] = atomic<float, add_exactly, add_flushed>();
  table["atom.add.f64"] = atomic<double, add<double>>();
  add_small_floats<F16>(table, ".f16");
  add_small_floats<BF16>(table, ".bf16");
}

}  // namespace
}  // namespace kc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kc::cpu {
HWY_EXPORT(add_rows);
void add_atomic_rows(Table& table) { HWY_DYNAMIC_DISPATCH(add_rows)(table); }
}  // namespace kc::cpu
#endif
