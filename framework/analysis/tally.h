#pragma once

#include <kernelcheck/memory_analysis.h>

namespace kc::analysis {

/// What is known of a request, and of any that differs from it by whole sectors or rows of banks.
struct Cost {
  Cost() = default;
  Cost(const WarpRequest& request, MemorySpace space, MemoryOperation operation);

  GlobalCounts global;
  SharedCounts shared;
  AccessPattern pattern;
  std::uint64_t misaligned_sectors = 0;  ///< Those that aligning it would save.

  /// Sectors or wavefronts beyond the fewest possible.
  std::uint64_t excess() const {
    return global.sectors - global.ideal_sectors + shared.bank_conflicts;
  }
};

/// Adds up the requests of one `AccessSummary`.
class Tally {
 public:
  /// `outline` has all but the counts, the pattern and the example.
  explicit Tally(AccessSummary outline) : summary_(std::move(outline)) {}

  /// Of equally bad requests, the example is the first with the lowest `rank`.
  void add(const WarpRequest& request, const Cost& cost, std::uint64_t times = 1,
           std::uint64_t rank = 0);
  void merge(const Tally& other);

  /// With the counts so far, but no pattern or example.
  const AccessSummary& outline() const { return summary_; }
  AccessSummary summary() const;
  std::uint64_t misaligned_sectors() const { return misaligned_sectors_; }

 private:
  struct OfOneKind {
    std::uint64_t requests = 0;
    std::uint64_t excess = 0;
    Cost worst_cost;
    WarpRequest worst;
    std::uint64_t worst_rank = 0;

    void consider(const WarpRequest& request, const Cost& cost, std::uint64_t rank);
  };

  AccessSummary summary_;
  std::uint64_t misaligned_sectors_ = 0;
  std::array<OfOneKind, static_cast<int>(AccessPattern::Kind::scattered) + 1> kinds_;
};

}  // namespace kc::analysis
