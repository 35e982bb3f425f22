#include "framework/analysis/tally.h"

#include <algorithm>
#include <tuple>

#include "framework/analysis/requests.h"

namespace kc::analysis {

Cost::Cost(const WarpRequest& request, MemorySpace space, MemoryOperation operation)
    : pattern(pattern_of(request, space)) {
  if (space == MemorySpace::shared) {
    shared = shared_cost(request, operation);
    return;
  }
  global = global_cost(request);
  if (pattern.kind == AccessPattern::Kind::misaligned)
    misaligned_sectors = global.sectors - sectors_if_aligned(request);
}

void Tally::add(const WarpRequest& request, const Cost& cost, std::uint64_t times,
                std::uint64_t rank) {
  const auto& [global, shared, pattern, misaligned_sectors] = cost;
  summary_.global += {times * global.requests, times * global.sectors, times * global.ideal_sectors,
                      times * global.useful_bytes};
  summary_.shared +=
      {times * shared.requests, times * shared.wavefronts, times * shared.bank_conflicts};
  misaligned_sectors_ += times * misaligned_sectors;

  OfOneKind& kind = kinds_[static_cast<int>(pattern.kind)];
  kind.requests += times;
  kind.excess += times * cost.excess();
  kind.consider(request, cost, rank);
}

void Tally::OfOneKind::consider(const WarpRequest& request, const Cost& cost, std::uint64_t rank) {
  // The ranks are crossed, since the lower one wins.
  if (std::tuple(cost.excess(), request.lanes, worst_rank) <=
      std::tuple(worst_cost.excess(), worst.lanes, rank)) {
    return;
  }
  worst_cost = cost;
  worst = request;
  worst_rank = rank;
}

void Tally::merge(const Tally& other) {
  summary_.global += other.summary_.global;
  summary_.shared += other.summary_.shared;
  misaligned_sectors_ += other.misaligned_sectors_;
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    const OfOneKind& theirs = other.kinds_[i];
    kinds_[i].requests += theirs.requests;
    kinds_[i].excess += theirs.excess;
    kinds_[i].consider(theirs.worst, theirs.worst_cost, theirs.worst_rank);
  }
}

AccessSummary Tally::summary() const {
  const OfOneKind& kind = *std::ranges::max_element(
      kinds_, {}, [](const OfOneKind& each) { return std::pair(each.excess, each.requests); });
  AccessSummary summary = summary_;
  summary.pattern = kind.worst_cost.pattern;
  summary.pattern_requests = kind.requests;
  summary.example = kind.worst;
  return summary;
}

}  // namespace kc::analysis
