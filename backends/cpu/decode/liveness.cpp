#include "backends/cpu/decode/liveness.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace kc::cpu {
namespace {

struct Mentions {
  std::vector<int> writing_blocks;
  std::vector<int> reading_blocks;  ///< Those that read it before they write it.
};

void extend(Lifetime& lifetime, std::uint32_t position) {
  lifetime.first = std::min(lifetime.first, position);
  lifetime.last = std::max(lifetime.last, position);
}

bool ends_with(const std::vector<int>& blocks, int block) {
  return !blocks.empty() && blocks.back() == block;
}

}  // namespace

std::vector<Lifetime> find_lifetimes(const Routine& routine, const RegisterPool& pool) {
  std::vector<Lifetime> lifetimes(pool.count() - routine.first_register);
  std::vector<Mentions> mentions(lifetimes.size());
  std::vector<std::uint32_t> starts;
  std::uint32_t position = 0;
  for (int block = 0; block < std::ssize(routine.blocks); ++block) {
    starts.push_back(position);
    for (const Instruction& instruction : routine.blocks[block]) {
      for (const Register input : instruction.info.inputs) {
        if (pool.is_pinned(input)) continue;
        const std::size_t index = input.slot - routine.first_register;
        auto& [writing, reading] = mentions[index];
        if (reading.empty()) lifetimes[index].first_read_site = instruction.info.site;
        if (!ends_with(writing, block) && !ends_with(reading, block)) reading.push_back(block);
        lifetimes[index].number = input;
        extend(lifetimes[index], position);
      }
      for (const Register output : instruction.info.outputs) {
        if (pool.is_pinned(output)) continue;
        const std::size_t index = output.slot - routine.first_register;
        mentions[index].writing_blocks.push_back(block);
        lifetimes[index].number = output;
        ++lifetimes[index].writes;
        extend(lifetimes[index], position);
      }
      ++position;
    }
  }
  starts.push_back(position);

  // Walks back from each read to the writes that may reach it.
  const auto predecessors = predecessors_in(routine);
  std::vector<std::size_t> written_by(routine.blocks.size(), SIZE_MAX);
  std::vector<std::size_t> visited_by = written_by;
  for (std::size_t index = 0; index < lifetimes.size(); ++index) {
    for (const int block : mentions[index].writing_blocks) written_by[block] = index;
    for (std::vector<int>& pending = mentions[index].reading_blocks; !pending.empty();) {
      const int block = pending.back();
      pending.pop_back();
      if (std::exchange(visited_by[block], index) == index) continue;
      extend(lifetimes[index], starts[block]);
      lifetimes[index].read_before_written |= block == 0;
      for (const int from : predecessors[block]) {
        extend(lifetimes[index], starts[from + 1] - 1);
        if (written_by[from] != index) pending.push_back(from);
      }
    }
  }
  return lifetimes;
}

void allocate_slots(const Routine& routine, RegisterPool& pool) {
  std::vector<Lifetime> lifetimes = find_lifetimes(routine, pool);
  std::erase_if(lifetimes, std::not_fn(&Lifetime::is_used));
  std::ranges::stable_sort(lifetimes, {}, &Lifetime::first);

  // The two widths never share a slot: a lane of one would overlap two lanes of the other.
  for (const bool is_wide : {false, true}) {
    using Lease = std::pair<std::uint32_t, std::uint32_t>;  // Its last position, and the slot.
    std::priority_queue<Lease, std::vector<Lease>, std::greater<>> leases;
    std::vector<std::uint32_t> vacant;
    for (const Lifetime& lifetime : lifetimes) {
      if (lifetime.number.is_wide() != is_wide) continue;
      for (; !leases.empty() && leases.top().first < lifetime.first; leases.pop()) {
        vacant.push_back(leases.top().second);
      }
      if (vacant.empty()) vacant.push_back(pool.new_slot(is_wide));
      pool.assign_slot(lifetime.number, vacant.back());
      leases.emplace(lifetime.last, vacant.back());
      vacant.pop_back();
    }
  }
}

}  // namespace kc::cpu
