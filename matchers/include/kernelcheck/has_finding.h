#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/result.h>

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kc {

class HasFindingMatcher {
 public:
  using is_gtest_matcher = void;

  explicit HasFindingMatcher(FindingKind kind, std::optional<Location> place = {})
      : kind_(kind), place_(std::move(place)) {}

  // These two throw `Error` if the device cannot report such a finding, so that `Not` cannot pass.
  bool MatchAndExplain(const Findings& findings, std::ostream* explanation) const;
  bool MatchAndExplain(const Result& result, std::ostream* explanation) const;

  bool MatchAndExplain(const std::vector<Finding>& findings, std::ostream* explanation) const;
  void DescribeTo(std::ostream* stream) const;
  void DescribeNegationTo(std::ostream* stream) const;

 private:
  bool matches(const Finding& finding) const;
  void describe_finding(std::ostream& stream) const;

  FindingKind kind_;
  std::optional<Location> place_;
};

/// Matches a `Result`, or what `try_run` returns, with at least one finding of this kind.
///
///     skip_unless_checked();
///     EXPECT_THAT(try_run(call), kc::HasFinding("data-race", "reduce.cu", 14));
inline HasFindingMatcher HasFinding(FindingKind kind) { return HasFindingMatcher(kind); }
inline HasFindingMatcher HasFinding(std::string_view kind) {
  return HasFinding(finding_kind(kind));
}

/// The line is any of the finding's locations. `file` is a path or its end.
inline HasFindingMatcher HasFinding(FindingKind kind, std::string file, int line) {
  return HasFindingMatcher(kind, Location{std::move(file), line});
}
inline HasFindingMatcher HasFinding(std::string_view kind, std::string file, int line) {
  return HasFinding(finding_kind(kind), std::move(file), line);
}

}  // namespace kc
