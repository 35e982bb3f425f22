#pragma once

#include <map>
#include <vector>

#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Where an undefined value came from: the number of a `Source`, and under it a byte offset or a
/// thread's number in the grid. Zero is none.
using Origin = std::uint64_t;

/// Remembers where undefined values come from, and reports their uses.
class Origins {
 public:
  enum class Cause : std::uint8_t {
    unwritten_memory,
    unset_variable,
    division_by_zero,
    absent_lane
  };

  explicit Origins(Report& report) : report_(report), names_(report.names()) {}

  Origin from_memory(const Warp& warp, const Access& access, int lane, std::uint64_t offset);
  Origin from_thread(Cause cause, const Warp& warp, const Op& op, int lane);
  /// The same origin, for a value that the store at `site` has put in memory.
  Origin stored_at(Origin origin, std::uint32_t site);

  /// `use` is such as "branches on".
  void report_use(const Warp& warp, const Op& op, LaneMask lanes, Origin origin,
                  std::string_view use);
  void report_output(const Region& region, std::int64_t flat, Origin origin);

 private:
  struct Source {
    Cause cause;
    std::uint32_t site;
    std::uint32_t store_site = Report::kNoSite;
    std::uint64_t array = 0;

    auto operator<=>(const Source&) const = default;
  };
  struct Entry {
    Source source;
    Array array;
    const Op* op;
  };
  static constexpr int kDetailBits = 40;

  Origin make(const Entry& entry, std::uint64_t detail);
  const Entry& entry_of(Origin origin) const { return entries_[(origin >> kDetailBits) - 1]; }
  template <class Describe>
  void report(std::uint32_t use_site, std::uint64_t count, Origin origin, Describe describe);
  std::string explain(Origin origin) const;
  std::string explain_memory(const Entry& entry, std::uint64_t offset) const;

  Report& report_;
  const Names& names_;
  std::vector<Entry> entries_;
  std::map<Source, std::size_t> numbers_;
  std::size_t latest_ = 0;  ///< The lanes of a warp usually ask for the same one.
};

}  // namespace kc::cpu
