#include "backends/cpu/observers/request_counter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace kc::cpu {
namespace {

constexpr std::uint32_t kSector = kMemoryArchitecture.sector_bytes;

MemoryOperation operation_of(const Op& op) {
  return op.info->role == Role::load    ? MemoryOperation::load
         : op.info->role == Role::store ? MemoryOperation::store
                                        : MemoryOperation::atomic;
}

std::uint64_t step_of(const WarpRequest& request) {
  std::uint64_t differences = 0;
  const std::uint64_t first = request.offsets[first_lane(request.lanes)];
  for (const int lane : EachLane(request.lanes)) {
    differences |= request.offsets[lane] - first;
    if ((differences & request.size) != 0) break;  // No step is smaller.
  }
  return differences & -differences;
}

using Offsets = std::array<std::uint32_t, kWarpSize>;

constexpr Offsets kLaneBits = [] {
  Offsets bits{};
  for (int lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// Written so that loops over it vectorise.
std::uint32_t shifted(const Access& access, std::uint32_t shift, int lane) {
  return (access.offsets[lane] + shift) & ((access.lanes & kLaneBits[lane]) != 0 ? ~0U : 0);
}

bool has_offsets(const Access& access, std::uint32_t shift, const Offsets& offsets) {
  std::uint32_t differences = 0;
  for (int lane = 0; lane < kWarpSize; ++lane)
    differences |= shifted(access, shift, lane) ^ offsets[lane];
  return differences == 0;
}

}  // namespace

std::size_t RequestCounter::HashShape::operator()(const Shape& shape) const {
  return XXH3_64bits(&shape, sizeof shape);
}

RequestCounter::RequestCounter(const Code& code, const ArrayMap& arrays)
    : code_(code), arrays_(arrays), recent_(code.ops.size()) {}

RequestCounter::Entry& RequestCounter::entry_for(std::uint32_t site, const Op& op,
                                                 MemorySpace space, Arrays arrays,
                                                 std::uint32_t size) {
  const Location& line = code_.sites[site].lines.front();
  const MemoryOperation operation = operation_of(op);
  const decltype(entries_)::key_type key{line.file, line.line, space, operation, arrays, size};
  auto found = entries_.find(key);
  if (found == entries_.end()) {
    const bool may_widen = space == MemorySpace::global && operation != MemoryOperation::atomic;
    WiderAccesses* const wider = may_widen ? &wider_[{arrays, operation}] : nullptr;
    found = entries_
                .emplace(key,
                         Entry{analysis::Tally({line, std::move(arrays), space, operation}), wider})
                .first;
  }
  Entry& entry = found->second;
  const OpInfo& info = *op.info;
  entry.is_fragment |= info.is_fragment;
  entry.is_scalar &= !info.is_fragment && !info.is_async &&
                     (info.role == Role::atomic || info.inputs.size() + info.outputs.size() == 2);
  return entry;
}

void RequestCounter::update(Recent& recent, const Warp& warp, const Access& access) {
  const Op& op = *access.op;
  const Array& array = *access.array;
  const std::uint32_t site = warp.site_of(op);
  Arrays names = arrays_.names_at(array, access.offset_of(first_lane(access.lanes)), op);
  if (recent.array == array.address && recent.site == site &&
      names == recent.entry->tally.outline().arrays)
    return;
  const MemorySpace space =
      array.space == Space::global ? MemorySpace::global : MemorySpace::shared;
  Entry& entry = entry_for(site, op, space, std::move(names), access.size);
  // Arrays of different functions may have one name.
  if (!entry.shapes.empty() && entry.start != arrays_.start_of(array)) entry.has_all_shapes = false;
  entry.start = arrays_.start_of(array);
  recent = {array.address, site, &entry};
  recent.by_warp.resize(warp.block->warps.size());
}

WarpRequest RequestCounter::request_of(const Access& access) const {
  WarpRequest request{access.lanes, access.size};
  const std::uint64_t start = arrays_.start_of(*access.array) + access.base;
  for (int lane = 0; lane < kWarpSize; ++lane) request.offsets[lane] = start + access.offsets[lane];
  for (const int lane : EachLane(~access.lanes)) request.offsets[lane] = 0;
  return request;
}

auto RequestCounter::find_shape(Entry& entry, const Access& access, std::uint32_t shift)
    -> std::pair<const Shape, Seen>* {
  if (entry.scattered_shapes > kMostScatteredShapes) return nullptr;
  Shape shape{.lanes = access.lanes};
  for (int lane = 0; lane < kWarpSize; ++lane) shape.offsets[lane] = shifted(access, shift, lane);
  if (const auto found = entry.shapes.find(shape); found != entry.shapes.end()) return &*found;
  if (shape_count_ == kMostShapes) return nullptr;

  const WarpRequest request = request_of(access);
  const AccessSummary& outline = entry.tally.outline();
  const analysis::Cost cost(request, outline.space, outline.operation);
  ++shape_count_;
  entry.scattered_shapes += cost.pattern.kind == AccessPattern::Kind::scattered ? 1 : 0;
  entry.tally.add(request, cost, 0, rank_);  // So that the first of the worst is the example.
  return &*entry.shapes.emplace(shape, Seen{request, cost, step_of(request), rank_}).first;
}

void RequestCounter::add(const Warp& lead, std::span<const Access> accesses) {
  const Op& op = *accesses.front().op;
  const Array& array = *accesses.front().array;
  Recent& recent = recent_[&op - code_.ops.data()];
  const bool is_settled =
      recent.array == array.address && !arrays_.has_views(array) && !op.info->in_library;
  for (const Warp* warp = &lead; const Access& access : accesses) {
    if (!is_settled && (recent.array != array.address || recent.site != warp->site_of(op) ||
                        arrays_.has_views(array))) {
      update(recent, *warp, access);
    }
    count(recent, *std::exchange(warp, warp->follower), access);
  }
}

inline void RequestCounter::count(Recent& recent, const Warp& warp, const Access& access) {
  const Array& array = *access.array;
  Entry& entry = *recent.entry;
  const int lead = first_lane(access.lanes);
  const auto shift = static_cast<std::uint32_t>(array.space == Space::global
                                                    ? -(access.offsets[lead] & ~(kSector - 1))
                                                    : arrays_.start_of(array));
  auto& [known, pattern] = recent.by_warp[warp.index];
  const bool is_regular = std::exchange(pattern, access.pattern) == access.pattern &&
                          access.pattern != Access::Pattern::scattered;
  if (known == nullptr || known->first.lanes != access.lanes ||
      !(is_regular ? known->first.offsets[lead] == access.offsets[lead] + shift
                   : has_offsets(access, shift, known->first.offsets))) {
    known = find_shape(entry, access, shift);
  }
  const bool may_widen = entry.wider != nullptr && !entry.is_fragment;
  if (known != nullptr) [[likely]] {
    Seen& seen = known->second;
    ++seen.times;
    if (may_widen && seen.step > access.size)
      entry.wider->add(warp, request_of(access), seen.step, seen.cost.global.sectors);
    return;
  }
  const WarpRequest request = request_of(access);
  const analysis::Cost cost(request, entry.tally.outline().space, entry.tally.outline().operation);
  entry.tally.add(request, cost, 1, rank_);
  entry.has_all_shapes = false;
  if (may_widen) entry.wider->add(warp, request, step_of(request), cost.global.sectors);
}

void RequestCounter::add(std::uint32_t site, const Op& op, MemorySpace space, Arrays arrays,
                         const WarpRequest& request, std::uint64_t unread_bytes) {
  Entry& entry = entry_for(site, op, space, std::move(arrays), request.size);
  analysis::Cost cost(request, space, operation_of(op));
  cost.global.useful_bytes -= unread_bytes;
  entry.tally.add(request, cost, 1, rank_);
  entry.has_all_shapes = false;
}

}  // namespace kc::cpu
