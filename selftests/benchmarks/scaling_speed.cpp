// Shows how time and memory on cpu grow when one thing about a launch is ten times as large.

#include <fmt/ostream.h>
#include <kernelcheck/execute.h>

#include <algorithm>
#include <sstream>

#include "backends/stopwatch.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/child.h"
#include "selftests/benchmarks/markdown.h"
#include "selftests/benchmarks/peak_memory.h"
#include "selftests/benchmarks/scaling_cases.h"

namespace kc::benchmarks {
namespace {

struct Cost {
  double ms = 0;
  double mb = 0;  ///< By which the process grew at its peak. A compiler is another process.
  std::uint64_t findings = 0;
  std::uint64_t occurrences = 0;
};

Cost measure_here(const ScalingCase& scaled, int size) {
  Device& device = find_device({"cpu"});
  const std::vector<Call> calls = scaled.make(size);
  if (!scaled.times_compiling) {
    for (const Call& call : calls) {
      if (const auto reason = why_unavailable(device, call)) fail("{}", *reason);
    }
  }
  reset_peak_memory();
  const double before_mb = peak_memory_mb();
  Cost cost;
  const Stopwatch running;
  for (const Call& call : calls) {
    const Result result = execute(device, call);
    const auto is_expected = [&](const Finding& finding) { return finding.kind == scaled.finds; };
    if (!result.error.empty() || result.findings.empty() == scaled.finds.has_value() ||
        !std::ranges::all_of(result.findings, is_expected)) {
      fail("{} has the wrong verdict: {}", scaled.name, fmt::streamed(result));
    }
    cost.findings += result.findings.size();
    for (const Finding& finding : result.findings) cost.occurrences += finding.count;
  }
  cost.ms = running.elapsed_ms();
  cost.mb = peak_memory_mb() - before_mb;
  return cost;
}

/// The fastest of a few new processes.
Cost measure_in_children(const ScalingCase& scaled, int size, bool is_smoke) {
  std::vector<Cost> costs(is_smoke ? 1 : 3);
  for (Cost& cost : costs) {
    // The child starts in an empty folder.
    const Words launcher = scaled.times_compiling && !is_smoke ? Words{"KC_CACHE=cache"} : Words{};
    std::istringstream(run_child(launcher, {"--child", scaled.name, std::to_string(size)})) >>
        cost.ms >> cost.mb >> cost.findings >> cost.occurrences;
  }
  return std::ranges::min(costs, {}, &Cost::ms);
}

std::string growth(double before, double after) {
  const std::string ratio = before > 0 ? fmt::format(" ({:.1f}x)", after / before) : "";
  return fmt::format("{} to {}{}", rounded(before), rounded(after), ratio);
}

void print_growth(bool is_smoke) {
  std::vector<Cells> rows{
      {"Ten times the", "From", "Milliseconds", "Megabytes", "Findings", "Occurrences"}};
  for (const ScalingCase& scaled : scaling_cases()) {
    const int size = is_smoke ? scaled.least : scaled.usual;
    const Cost one = measure_in_children(scaled, size, is_smoke);
    const Cost ten = measure_in_children(scaled, 10 * size, is_smoke);
    const auto counts = [&](std::uint64_t Cost::* count) {
      return scaled.finds ? fmt::format("{} to {}", one.*count, ten.*count) : "";
    };
    rows.push_back({scaled.name, std::to_string(size), growth(one.ms, ten.ms),
                    growth(one.mb, ten.mb), counts(&Cost::findings), counts(&Cost::occurrences)});
  }
  fmt::print("The first launch of a process on cpu. Linear growth is at most about 10x.\n\n");
  print_table(rows);
}

void run(const Words& arguments) {
  if (arguments.empty() || arguments == Words{"--smoke"}) return print_growth(!arguments.empty());
  const std::span<const ScalingCase> cases = scaling_cases();
  const auto scaled = arguments.size() == 3
                          ? std::ranges::find(cases, arguments[1], &ScalingCase::name)
                          : cases.end();
  if (scaled == cases.end() || (arguments[0] != "--child" && arguments[0] != "--one")) {
    fail("the options are --smoke, and --one 'NAME OF A ROW' SIZE, which runs that in process");
  }
  const Cost cost = measure_here(*scaled, std::stoi(arguments[2]));
  if (arguments[0] == "--one") return fmt::print("{:.1f} ms, {:.1f} MB\n", cost.ms, cost.mb);
  report_to_parent(fmt::format("{} {} {} {}", cost.ms, cost.mb, cost.findings, cost.occurrences));
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  try {
    kc::benchmarks::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "scaling_speed: %s\n", error.what());
    return 1;
  }
}
