#pragma once

#include <kernelcheck/finding.h>

#include <iosfwd>
#include <string>

namespace kc {

struct Call;
struct Result;

/// A finding that is intended. It covers the line that a finding's message starts with. A race has
/// two such lines, and is allowed only if both are.
struct AllowedFinding {
  FindingKind kind = FindingKind::data_race;
  std::string file;  ///< A path or its end, such as "hist.cu" or "detail/scan.cuh".
  int line = 0;

  bool operator==(const AllowedFinding&) const = default;
};

/// Such as "data-race at hist.cu:14".
std::ostream& operator<<(std::ostream& stream, const AllowedFinding& allowed);

/// Throws `Error` if one of `call.allowed` names a file or line that the kernel does not have, or a
/// kind that can stop the launch halfway. `execute` calls this.
void check_allowed_findings(const Call& call);

/// Moves what `call.allowed` covers from `result.findings` to `result.allowed`. `execute` calls
/// this too.
void remove_allowed_findings(const Call& call, Result& result);

}  // namespace kc
