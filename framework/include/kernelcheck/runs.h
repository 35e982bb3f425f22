#pragma once

#include <kernelcheck/compare.h>
#include <kernelcheck/result.h>

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace kc {

inline constexpr int kDefaultRepeats = 10;

/// One launch of one source.
struct Run {
  std::string label;       ///< Such as "cpu scale.cu unoptimised", or "run 3 of scale.cu".
  std::size_t source = 0;  ///< Index into `Call::alternatives`.
  std::uint64_t seed = 0;  ///< Of its schedule on `cpu`.
  Result result;           ///< Runs whose outputs have the same bits share their storage.
};

/// What `repeat` and `run_everywhere` return.
struct Runs {
  std::string kernel;
  /// Each is then compared with the first of its source, and otherwise with every other.
  bool are_repeats = false;
  std::vector<Run> all;
  std::vector<std::string> not_run;  ///< What was left out, and why.

  /// Without the other outputs, so that each can have its own tolerance. Findings stay. Throws
  /// `Error` on a name that no output has.
  [[nodiscard]] Runs only(const std::string& output) const;
};

/// A few words: how many, and of what.
std::ostream& operator<<(std::ostream& stream, const Runs& runs);

/// Whether some runs gave the same outputs, and if not, why.
struct Verdict {
  struct Pair {
    std::size_t earlier = 0;  ///< These two are indices into `Runs::all`.
    std::size_t later = 0;
    std::optional<std::size_t> differing_output;  ///< The first, if they do not match.
  };
  struct Sighting {
    Finding finding;
    std::size_t run = 0;  ///< The first that had it.
  };
  struct Cause {
    std::string kind;  ///< That of a finding, or one such as "float-atomic".
    std::string message;
    std::vector<Location> locations;
  };

  std::string obstacle;            ///< Why there is too little to compare, which is a failure.
  std::vector<Sighting> findings;  ///< Each is a failure, whatever the outputs.
  std::vector<Pair> pairs;

  // The rest is set only when a pair does not match.

  std::string odd_one_out;  ///< A result, backend or source without which the others match.
  std::string first_stage;  ///< Of a pipeline: the first whose outputs differ.
  std::string example;      ///< Which output of which two runs `comparison` is about.
  Comparison comparison;
  /// What `cpu` saw that can make outputs depend on the schedule, the most likely first.
  std::vector<Cause> causes;

  bool outputs_differ() const;
  bool passed() const { return obstacle.empty() && findings.empty() && !outputs_differ(); }
};

/// The part of one tolerance for a whole result that applies to one output. Beside floating-point
/// outputs, integer ones are indices or counts, and stay exact.
Tolerance tolerance_for(const Output& output, const Result& result, const Tolerance& tolerance);

/// Each of a pair must be close to the other. Structs are compared bit for bit.
Verdict judge_agreement(const Runs& runs, const Tolerance& tolerance = {});

/// Bit for bit, or else within `tolerance`. Unlike in `judge_agreement`, a NaN matches a NaN.
Verdict judge_identity(const Runs& runs, const std::optional<Tolerance>& tolerance = {});

/// The largest |a - b| of any output element. Infinite where a NaN, an infinity or a struct
/// differs.
double largest_difference(const Run& a, const Run& b);

/// At most 26 lines, for any number and size of runs.
std::string describe(const Verdict& verdict, const Runs& runs);

}  // namespace kc
