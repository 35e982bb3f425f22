#include "backends/cpu/observers/atomic_counter.h"

#include <algorithm>

namespace kc::cpu {

namespace {

constexpr std::uint64_t kSeveral = UINT64_MAX;

}  // namespace

const AtomicCounter::Recent& AtomicCounter::find(const Warp& warp, const Access& access) {
  const Array& array = *access.array;
  const bool is_shared = array.space == Space::shared;
  const std::uint32_t site = warp.site_of(*access.op);
  const std::size_t seat = is_shared ? warp.block->seat : 0;
  Recent& recent = recent_[access.op - code_.ops.data()];
  if (recent.key == std::tuple(site, array.address, seat)) return recent;

  const Location& line = code_.sites[site].lines.front();
  Use& use = uses_[{line.file, line.line, array.address}];
  if (use.summary.updates == 0) use.summary = {line, arrays_.name_of(array)};
  use.is_shared = is_shared;
  auto& [count, all] = use.addresses[{seat, access.size}];
  count = array.size / access.size;
  if (!all) all = ZeroedArray<Address>(count);
  return recent = {{site, array.address, seat}, &use, all.data()};
}

void AtomicCounter::add(const Warp& warp, const Access& access) {
  const auto& [key, use, all] = find(warp, access);
  const int shift = std::countr_zero(access.size);
  Address* const addresses = all + (access.base >> shift);
  const std::uint64_t block = use->is_shared ? warp.block->number : 0;
  const std::uint64_t first_thread =
      warp.block->number * warp.block->warps.size() * kWarpSize + warp.thread(0) + 1;
  std::uint64_t contended = 0;
  std::uint64_t busiest = use->summary.busiest;
  for (const int lane : EachLane(access.lanes)) {
    Address& address = addresses[access.offsets[lane] >> shift];
    const std::uint64_t thread = first_thread + lane;
    if (address.owner == 0 || address.block != block) address = {thread, 0, block};
    ++address.updates;
    if (address.owner == thread) continue;
    contended += address.owner == kSeveral ? 1 : address.updates;
    busiest = std::max(busiest, address.updates);
    address.owner = kSeveral;
  }
  use->summary.updates += std::popcount(access.lanes);
  use->summary.contended += contended;
  use->summary.busiest = busiest;
}

void AtomicCounter::merge(AtomicCounter& other) {
  uses_.merge(other.uses_);  // It leaves those that both have.
  for (auto& [key, theirs] : other.uses_) {
    auto& [summary, is_shared, addresses] = uses_.at(key);
    summary.updates += theirs.summary.updates;
    summary.contended += theirs.summary.contended;
    summary.busiest = std::max(summary.busiest, theirs.summary.busiest);
    if (is_shared) continue;
    addresses.merge(theirs.addresses);
    for (const auto& [size, others] : theirs.addresses) {
      Address* const owns = addresses.at(size).all.data();
      for (std::size_t i = 0; i < others.count; ++i) {
        const Address& more = others.all[i];
        if (more.owner == 0) continue;
        if (owns[i].owner == 0) {
          owns[i] = more;
          continue;
        }
        for (const Address& side : {owns[i], more})
          summary.contended += side.owner == kSeveral ? 0 : side.updates;
        owns[i] = {kSeveral, owns[i].updates + more.updates, 0};
        summary.busiest = std::max(summary.busiest, owns[i].updates);
      }
    }
  }
}

std::vector<AtomicSummary> AtomicCounter::summaries() const {
  std::vector<AtomicSummary> all;
  all.reserve(uses_.size());
  for (const auto& [key, use] : uses_) all.push_back(use.summary);
  return all;
}

}  // namespace kc::cpu
