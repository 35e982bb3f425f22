#pragma once

#include <map>
#include <tuple>

#include "backends/cpu/checks/zeroed_array.h"
#include "backends/cpu/observers/array_map.h"

namespace kc::cpu {

/// Counts, for each line and array, the atomic updates of addresses that several threads update.
class AtomicCounter {
 public:
  AtomicCounter(const Code& code, const ArrayMap& arrays)
      : code_(code), arrays_(arrays), recent_(code.ops.size()) {}

  void add(const Warp& warp, const Access& access);
  /// Takes in the updates of other blocks. Nothing may be added to either afterwards.
  void merge(AtomicCounter& other);
  std::vector<AtomicSummary> summaries() const;

 private:
  struct Address {
    std::uint64_t owner;  ///< The first thread's number in the grid plus one, or `kSeveral`.
    std::uint64_t updates;
    std::uint64_t block;  ///< Whose shared memory it is.
  };
  struct Addresses {
    std::size_t count = 0;
    ZeroedArray<Address> all;
  };
  struct Use {
    AtomicSummary summary;
    bool is_shared = false;
    /// By the block's seat if the array is shared, and the size of the accesses.
    std::map<std::pair<std::size_t, std::uint32_t>, Addresses> addresses;
  };
  /// What an op updated last.
  struct Recent {
    std::tuple<std::uint32_t, std::uint64_t, std::size_t> key;  ///< Site, array and seat.
    Use* use = nullptr;
    Address* addresses = nullptr;
  };

  const Recent& find(const Warp& warp, const Access& access);

  const Code& code_;
  const ArrayMap& arrays_;
  /// By file, line and the array's address.
  std::map<std::tuple<std::string_view, int, std::uint64_t>, Use> uses_;
  std::vector<Recent> recent_;  ///< By op.
};

}  // namespace kc::cpu
