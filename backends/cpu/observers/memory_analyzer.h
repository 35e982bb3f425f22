#pragma once

#include <memory>

#include "backends/cpu/observers/atomic_counter.h"
#include "backends/cpu/observers/request_counter.h"

namespace kc::cpu {

/// Makes a launch's `MemoryAnalysis`.
class MemoryAnalyzer : public Observer {
 public:
  MemoryAnalyzer(const Machine& machine, const Names& names);

  void on_access(Warp& warp, const Access& access) override;
  void on_accesses(Warp& lead, std::span<const Access> accesses) override;
  void on_stray_access(Warp& warp, const StrayAccess& stray) override;
  void on_branch(Warp& warp, const Op& op, bool diverges) override;
  void on_barrier(Block& block, std::uint32_t /*barrier*/) override {
    requests_.pass_barrier(block);
  }
  void on_completion() override { is_complete_ = true; }

  /// Analyzers that share a launch's blocks give their shares ranks, in the schedule's order.
  void set_rank(std::uint64_t rank) {
    count_gathered();
    requests_.set_rank(rank);
  }
  void merge(MemoryAnalyzer& other);

  std::shared_ptr<const MemoryAnalysis> finish(const std::string& kernel) &&;

 private:
  /// One request that the machine carries out in parts: an access for each array that its lanes
  /// reach, and one for each byte of a short `cp.async`.
  struct Gathered {
    WarpRequest request;
    std::array<std::uint32_t, kWarpSize> bytes{};  ///< That each lane has accessed.
    std::vector<std::uint64_t> addresses;          ///< Of the arrays.
    std::vector<std::string> names;
  };
  struct Branches {
    std::uint64_t all = 0;
    std::uint64_t divergent = 0;
  };

  void add_pair(const Warp& warp, Access access);
  void gather(const Warp& warp, const Access& access);
  void count_gathered();
  std::vector<LineSummary> summarize_lines(const MemoryAnalysis& analysis) const;
  std::vector<std::string> notes() const;

  const Code& code_;
  const Names& names_;
  ArrayMap arrays_;
  RequestCounter requests_;
  AtomicCounter atomics_;
  std::vector<Branches> branches_;  ///< By site.

  std::array<Gathered, 2> gathered_;  ///< By `MemorySpace`, since a generic address may be in both.
  const Op* gathering_ = nullptr;
  const Warp* gathering_warp_ = nullptr;
  std::uint32_t gathering_site_ = 0;
  LaneMask gathered_lanes_ = 0;  ///< With those that are astray or in another space.

  bool is_complete_ = false;
  bool saw_other_spaces_ = false;
  bool saw_fragments_ = false;
};

}  // namespace kc::cpu
