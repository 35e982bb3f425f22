#include "selftests/benchmarks/compare_tables.h"

#include <cmath>
#include <optional>

#include "selftests/benchmarks/markdown.h"

namespace kc::benchmarks {
namespace {

/// Between a contender's time and the `kernel_ms` of cpu.
struct Ratio {
  const char* name;
  const char* contender;
  double Times::* time = &Times::kernel_ms;
  bool is_inverse = false;  ///< cpu is above the line.
  bool is_speedup = false;  ///< The targets are least values.
  std::optional<double> mean_target{};
  std::optional<double> each_target{};

  bool is_worse(double value, double than) const {
    return is_speedup ? value < than : value > than;
  }
};

constexpr Ratio kRatios[] = {
    {.name = "Oclgrind / cpu",
     .contender = "oclgrind",
     .is_speedup = true,
     .mean_target = 1000,
     .each_target = 200},
    {.name = "cpu / PoCL", .contender = "pocl", .is_inverse = true, .mean_target = 5},
    {.name = "one core / all", .contender = "one-core", .is_speedup = true, .mean_target = 1.7},
    {.name = "execute / kernel",
     .contender = "cpu",
     .time = &Times::execute_ms,
     .each_target = 1.5},
    {.name = "analysis / plain", .contender = "analysis", .each_target = 3},
    {.name = "full checks / cpu", .contender = "full-checks"},
};

struct Sample {
  std::string kernel;
  std::string size;
  double ms;
  double ratio;
};

std::vector<Sample> samples_of(const Ratio& ratio, const Job& job, const Columns& columns) {
  std::vector<Sample> samples;
  for (const std::string& kernel : job.kernels) {
    for (const std::string& size : job.sizes) {
      const double ours = columns.at("cpu").at(samples.size()).kernel_ms;
      const double theirs = columns.at(ratio.contender).at(samples.size()).*ratio.time;
      samples.push_back({kernel, size, theirs, ratio.is_inverse ? ours / theirs : theirs / ours});
    }
  }
  return samples;
}

std::string target_of(const Ratio& ratio) {
  const char* relation = ratio.is_speedup ? ">=" : "<=";
  Words parts;
  if (ratio.mean_target) parts.push_back(fmt::format("mean {} {}", relation, *ratio.mean_target));
  if (ratio.each_target) parts.push_back(fmt::format("each {} {}", relation, *ratio.each_target));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Cells summary_of(const Ratio& ratio, const std::string& size, std::vector<Sample> samples) {
  if (size != "all") std::erase_if(samples, [&](const Sample& each) { return each.size != size; });
  const Sample* worst = &samples.front();
  double logs = 0;
  int misses = 0;
  for (const Sample& each : samples) {
    logs += std::log(each.ratio);
    if (ratio.is_worse(each.ratio, worst->ratio)) worst = &each;
    if (ratio.each_target && ratio.is_worse(each.ratio, *ratio.each_target)) ++misses;
  }
  const double mean = std::exp(logs / static_cast<double>(samples.size()));
  Words shortfalls;
  if (ratio.mean_target && ratio.is_worse(mean, *ratio.mean_target)) {
    shortfalls.emplace_back("the mean");
  }
  if (misses > 0) shortfalls.push_back(fmt::format("{} of {}", misses, samples.size()));
  return {ratio.name,
          size,
          rounded(mean),
          fmt::format("{} ({})", rounded(worst->ratio), worst->kernel),
          target_of(ratio),
          target_of(ratio).empty() ? ""
          : shortfalls.empty()     ? "yes"
                                   : fmt::format("no: {}", fmt::join(shortfalls, ", and "))};
}

}  // namespace

void print_times(const Job& job, const Columns& columns) {
  const bool has_peers = columns.contains("pocl") || columns.contains("oclgrind");
  bool has_stand_in = false;
  std::vector<Cells> times{{"Kernel", "Size", "cpu"}};
  for (const std::string& kernel : job.kernels) {
    const Workload& workload = find_workload(kernel);
    const bool is_marked = has_peers && workload.has_stand_in;
    has_stand_in |= is_marked;
    for (const std::string& size : job.sizes) {
      times.push_back({is_marked ? kernel + "*" : kernel, std::to_string(extent_of(workload, size)),
                       rounded(columns.at("cpu").at(times.size() - 1).kernel_ms)});
    }
  }

  std::vector<Cells> summary{{"Ratio", "Sizes", "Geometric mean", "Worst", "Target", "Met"}};
  for (const Ratio& ratio : kRatios) {
    if (!columns.contains(ratio.contender)) continue;
    const std::vector<Sample> samples = samples_of(ratio, job, columns);
    times.front().emplace_back(ratio.name);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      times[i + 1].push_back(
          fmt::format("{}x ({})", rounded(samples[i].ratio), rounded(samples[i].ms)));
    }
    for (const std::string& size : job.sizes) summary.push_back(summary_of(ratio, size, samples));
    if (job.sizes.size() > 1) summary.push_back(summary_of(ratio, "all", samples));
  }

  fmt::print("Milliseconds on cpu, then each ratio, with the other time in brackets.\n\n");
  print_table(times);
  if (has_stand_in) fmt::print("* Oclgrind and PoCL do the same work from OpenCL C instead.\n\n");
  print_table(summary);
}

void print_footprints(const Words& kernels, const std::vector<Footprint>& footprints) {
  std::vector<Cells> rows{
      {"Kernel", "Buffers", "Peak", "Target: 5 x buffers + 64", "Peak / target", "Met"}};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto [buffers, peak] = footprints.at(i);
    const double target = 5 * buffers + 64;
    rows.push_back({kernels[i], rounded(buffers), rounded(peak), rounded(target),
                    rounded(peak / target), peak <= target ? "yes" : "no"});
  }
  fmt::print("Megabytes of a process that makes one launch on cpu.\n\n");
  print_table(rows);
}

}  // namespace kc::benchmarks
