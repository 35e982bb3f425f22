#include "backends/cpu/observers/memory_analyzer.h"

#include <fmt/format.h>

#include <algorithm>

namespace kc::cpu {
namespace {

bool is_async_load(const Op& op) { return op.info->is_async && op.info->role == Role::load; }

/// Whether it is one of two adjacent 4-byte accumulators that each lane has in a `wmma` fragment.
bool is_half_of_pair(const Access& access) {
  return access.op->info->is_fragment && access.size == 4 &&
         access.offsets[1] == access.offsets[0] + 8;
}

/// A copy's parts come before its store, which has its size.
std::uint32_t size_of_copy(const Op* op) {
  while (!op->info->is_async || op->info->role != Role::store) ++op;
  return op->size;
}

}  // namespace

MemoryAnalyzer::MemoryAnalyzer(const Machine& machine, const Names& names)
    : code_(machine.code()),
      names_(names),
      arrays_(machine, names),
      requests_(code_, arrays_),
      atomics_(code_, arrays_),
      branches_(code_.sites.size()) {}

void MemoryAnalyzer::on_branch(Warp& warp, const Op& op, bool diverges) {
  Branches& branches = branches_[warp.site_of(op)];
  ++branches.all;
  branches.divergent += diverges ? 1 : 0;
}

void MemoryAnalyzer::on_access(Warp& warp, const Access& access) {
  const Op& op = *access.op;
  const Space space = access.array->space;
  if (gathering_ != nullptr) [[unlikely]] {
    const bool is_same = &warp == gathering_warp_ &&
                         (&op == gathering_ || (is_async_load(op) && is_async_load(*gathering_)));
    if (!is_same) count_gathered();
  }
  if (op.info->is_mbarrier) return;
  if (space == Space::global || space == Space::shared) {
    saw_fragments_ |= op.info->is_fragment;
    if (op.info->role == Role::atomic) atomics_.add(warp, access);
    if (access.lanes == warp.active && !is_async_load(op)) [[likely]] {
      if (is_half_of_pair(access)) return add_pair(warp, access);
      return requests_.add(warp, {&access, 1});
    }
    gather(warp, access);
  } else {
    saw_other_spaces_ = true;
  }
  gathered_lanes_ |= access.lanes;
  if (!is_async_load(op) && gathered_lanes_ == warp.active) count_gathered();
}

// In a gang, each access has all the active lanes of its warp.
void MemoryAnalyzer::on_accesses(Warp& lead, std::span<const Access> accesses) {
  const OpInfo& info = *accesses.front().op->info;
  const Space space = accesses.front().array->space;
  if (gathering_ != nullptr || info.is_fragment || info.is_async || info.role == Role::atomic ||
      (space != Space::global && space != Space::shared)) {
    return Observer::on_accesses(lead, accesses);
  }
  requests_.add(lead, accesses);
}

// Counted apart, each half would leave every other bank unused, whatever the kernel did.
void MemoryAnalyzer::add_pair(const Warp& warp, Access access) {
  if (access.offsets[0] % 8 != 0) return;
  access.size = 8;
  requests_.add(warp, {&access, 1});
}

void MemoryAnalyzer::on_stray_access(Warp& warp, const StrayAccess& stray) {
  if (is_async_load(*stray.op)) return;
  if (stray.op != gathering_) count_gathered();
  gathered_lanes_ |= stray.lanes;
  if (gathered_lanes_ == warp.active) count_gathered();
}

void MemoryAnalyzer::gather(const Warp& warp, const Access& access) {
  const Op& op = *access.op;
  const Array& array = *access.array;
  gathering_ = &op;
  gathering_warp_ = &warp;
  gathering_site_ = warp.site_of(op);

  const bool is_global = array.space == Space::global;
  auto& [request, bytes, addresses, names] =
      gathered_[static_cast<int>(is_global ? MemorySpace::global : MemorySpace::shared)];
  const std::size_t rank = std::ranges::find(addresses, array.address) - addresses.begin();
  if (rank == addresses.size()) {
    addresses.push_back(array.address);
    std::ranges::move(arrays_.names_at(array, access.offset_of(first_lane(access.lanes)), op),
                      std::back_inserter(names));
  }
  const std::uint64_t start = is_global ? rank << kWindowBits : arrays_.start_of(array);
  for (const int lane : EachLane(access.lanes)) {
    if (!request.has_lane(lane)) request.offsets[lane] = start + access.offset_of(lane);
    bytes[lane] += access.size;
  }
  request.lanes |= access.lanes;
  if (request.size == 0) request.size = is_async_load(op) ? size_of_copy(&op) : access.size;
}

void MemoryAnalyzer::count_gathered() {
  gathered_lanes_ = 0;
  if (gathering_ == nullptr) return;
  for (const MemorySpace space : {MemorySpace::global, MemorySpace::shared}) {
    auto [request, bytes, addresses, names] = std::exchange(gathered_[static_cast<int>(space)], {});
    if (request.lanes == 0) continue;
    std::uint64_t unread_bytes = 0;
    for (const int lane : EachLane(request.lanes)) {
      if (bytes[lane] >= request.size) continue;
      // Of the lanes at one address, the first that reads most stands for all.
      bool stands_for_all = true;
      for (const int other : EachLane(request.lanes)) {
        stands_for_all &= request.offsets[other] != request.offsets[lane] ||
                          std::pair(bytes[other], lane) <= std::pair(bytes[lane], other);
      }
      if (stands_for_all) unread_bytes += request.size - bytes[lane];
    }
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    requests_.add(gathering_site_, *gathering_, space, std::move(names), request, unread_bytes);
  }
  gathering_ = nullptr;
}

std::vector<LineSummary> MemoryAnalyzer::summarize_lines(const MemoryAnalysis& analysis) const {
  std::map<std::pair<std::string_view, int>, LineSummary> by_place;
  const auto line_at = [&](const Location& location) -> LineSummary& {
    return by_place.try_emplace({location.file, location.line}, location).first->second;
  };
  for (const AccessSummary& access : analysis.accesses) {
    line_at(access.location).global += access.global;
    line_at(access.location).shared += access.shared;
  }
  for (std::size_t site = 0; site < branches_.size(); ++site) {
    if (branches_[site].all == 0) continue;
    LineSummary& line = line_at(code_.sites[site].lines.front());
    line.branches += branches_[site].all;
    line.divergent_branches += branches_[site].divergent;
  }
  std::vector<LineSummary> lines;
  lines.reserve(by_place.size());
  for (const auto& [place, line] : by_place) lines.push_back(line);
  return lines;
}

std::vector<std::string> MemoryAnalyzer::notes() const {
  const MemoryArchitecture& gpu = kMemoryArchitecture;
  std::vector<std::string> notes{
      fmt::format("for {}: {} lanes, {}-byte sectors, {} banks of {} bytes", gpu.name, gpu.lanes,
                  gpu.sector_bytes, gpu.banks, gpu.bank_bytes),
      "counted from PTX, whose accesses and branches ptxas may merge, split or remove",
      "sectors are those asked of the L1 cache; fewer may reach L2 and DRAM"};
  if (saw_fragments_) {
    notes.emplace_back("wmma's layout is unspecified, and is taken to be that of mma");
  }
  if (saw_other_spaces_) notes.emplace_back("constant and per-thread memory are not counted");
  return notes;
}

void MemoryAnalyzer::merge(MemoryAnalyzer& other) {
  count_gathered();
  other.count_gathered();
  requests_.merge(other.requests_);
  atomics_.merge(other.atomics_);
  for (std::size_t site = 0; site < branches_.size(); ++site) {
    branches_[site].all += other.branches_[site].all;
    branches_[site].divergent += other.branches_[site].divergent;
  }
  saw_other_spaces_ |= other.saw_other_spaces_;
  saw_fragments_ |= other.saw_fragments_;
}

std::shared_ptr<const MemoryAnalysis> MemoryAnalyzer::finish(const std::string& kernel) && {
  count_gathered();
  MemoryAnalysis analysis{.kernel = kernel,
                          .source = names_.invocation().program.name(),
                          .is_complete = is_complete_,
                          .atomics = atomics_.summaries(),
                          .notes = notes()};
  requests_.finish(analysis);
  analysis.lines = summarize_lines(analysis);
  for (const LineSummary& line : analysis.lines) {
    analysis.global += line.global;
    analysis.shared += line.shared;
  }
  return std::make_shared<MemoryAnalysis>(std::move(analysis));
}

}  // namespace kc::cpu
