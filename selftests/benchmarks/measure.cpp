#include "selftests/benchmarks/measure.h"

#include <fmt/ostream.h>
#include <kernelcheck/compare.h>
#include <kernelcheck/execute.h>

#include <algorithm>

#include "backends/stopwatch.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/workloads.h"

namespace kc::benchmarks {
namespace {

constexpr double kBudgetMs = 1000;
constexpr std::size_t kMostLaunches = 101;

struct Samples {
  std::vector<double> kernel_ms;
  std::vector<double> execute_ms;
};

void launch(Device& device, const Problem& problem, Samples& samples) {
  const Stopwatch whole;
  const Result result = execute(device, problem.call);
  samples.execute_ms.push_back(whole.elapsed_ms());
  samples.kernel_ms.push_back(result.timings.kernel_ms);

  if (!result.success()) fail("{}", fmt::streamed(result));
  const Comparison comparison = compare_close(result.outputs.at(0).tensor, problem.expected.any());
  if (!comparison.passed()) fail("{} is wrong: {}", result.kernel, fmt::streamed(comparison));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Measurement time(Device& device, const Workload& workload, int size, double budget_ms) {
  const Problem problem = workload.make(size);
  Samples samples;
  const Stopwatch spent;
  do {
    launch(device, problem, samples);
  } while (spent.elapsed_ms() < budget_ms && samples.kernel_ms.size() < kMostLaunches);
  return {std::string(workload.name), size, median(samples.kernel_ms), median(samples.execute_ms)};
}

}  // namespace

std::vector<Measurement> measure(Device& device, bool smoke) {
  std::vector<Measurement> measurements;
  for (const Workload& workload : workloads()) {
    const Measurement warm_up = time(device, workload, workload.small, 0);
    if (smoke) {
      measurements.push_back(warm_up);
      continue;
    }
    for (const int size : {workload.small, workload.large}) {
      measurements.push_back(time(device, workload, size, kBudgetMs));
    }
  }
  return measurements;
}

}  // namespace kc::benchmarks
