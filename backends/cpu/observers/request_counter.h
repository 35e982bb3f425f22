#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "backends/cpu/observers/array_map.h"
#include "backends/cpu/observers/wider_accesses.h"
#include "framework/analysis/advice.h"
#include "framework/analysis/tally.h"

namespace kc::cpu {

/// Counts requests by line and array. A kernel makes few kinds of request many times over, so each
/// kind is costed once.
class RequestCounter {
 public:
  RequestCounter(const Code& code, const ArrayMap& arrays);

  /// For a gang's accesses, each of which is a whole request.
  void add(const Warp& lead, std::span<const Access> accesses);
  /// For any other. `unread_bytes` are those that a short `cp.async` fills with zeros.
  void add(std::uint32_t site, const Op& op, MemorySpace space, std::vector<std::string> arrays,
           const WarpRequest& request, std::uint64_t unread_bytes);

  void pass_barrier(const Block& block) {
    for (auto& [accesses, wider] : wider_) wider.pass_barrier(block);
  }

  /// Where examples tie, those of a lower rank win.
  void set_rank(std::uint64_t rank) { rank_ = rank; }
  /// Takes in the counts of other blocks. Nothing may be added to either afterwards.
  void merge(RequestCounter& other);

  /// Fills `accesses`, `arrays` and `advice`. Call it once.
  void finish(MemoryAnalysis& analysis);

 private:
  /// A request, but for where it starts if it is global.
  struct Shape {
    std::array<std::uint32_t, kWarpSize> offsets;
    LaneMask lanes;

    bool operator==(const Shape&) const = default;
  };
  struct HashShape {
    std::size_t operator()(const Shape& shape) const;
  };
  struct Seen {
    WarpRequest first;
    analysis::Cost cost;
    std::uint64_t step = 0;  ///< As `WiderAccesses::add` takes it.
    std::uint64_t rank = 0;  ///< Of `first`.
    std::uint64_t times = 0;
  };
  struct Entry {
    analysis::Tally tally;
    WiderAccesses* wider = nullptr;
    std::unordered_map<Shape, Seen, HashShape> shapes;
    std::size_t scattered_shapes = 0;
    std::uint64_t start = 0;     ///< Of its shared array.
    bool has_all_shapes = true;  ///< If not, its requests cannot be counted again.
    bool is_scalar = true;
    bool is_fragment = false;
  };
  struct Latest {
    std::pair<const Shape, Seen>* shape = nullptr;
    Access::Pattern pattern = Access::Pattern::scattered;
  };
  /// What an op accessed last.
  struct Recent {
    std::uint64_t array = 0;  ///< Its address.
    std::uint32_t site = 0;
    Entry* entry = nullptr;
    /// By warp of the block, since each tends to repeat itself.
    std::vector<Latest> by_warp;
  };
  // Addresses that depend on data seldom repeat. At about 500 bytes each, these bound the memory.
  static constexpr std::size_t kMostShapes = 1 << 16;
  static constexpr std::size_t kMostScatteredShapes = 1 << 8;
  using Arrays = std::vector<std::string>;

  Entry& entry_for(std::uint32_t site, const Op& op, MemorySpace space, Arrays arrays,
                   std::uint32_t size);
  void count(Recent& recent, const Warp& warp, const Access& access);
  void update(Recent& recent, const Warp& warp, const Access& access);
  /// Null if there is no room to keep it.
  std::pair<const Shape, Seen>* find_shape(Entry& entry, const Access& access, std::uint32_t shift);
  WarpRequest request_of(const Access& access) const;
  static void advise_on_global(const std::vector<const Entry*>& entries, MemoryAnalysis& analysis);
  static void advise_on_shared(const std::vector<const Entry*>& entries, MemoryAnalysis& analysis);

  const Code& code_;
  const ArrayMap& arrays_;
  /// By file and line, and then by what is accessed and how wide.
  std::map<std::tuple<std::string_view, int, MemorySpace, MemoryOperation, Arrays, std::uint32_t>,
           Entry>
      entries_;
  std::map<std::pair<Arrays, MemoryOperation>, WiderAccesses> wider_;
  std::vector<Recent> recent_;  ///< By op.
  std::size_t shape_count_ = 0;
  std::uint64_t rank_ = 0;
};

}  // namespace kc::cpu
