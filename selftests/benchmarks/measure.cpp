#include "selftests/benchmarks/measure.h"

#include <fmt/ostream.h>
#include <kernelcheck/compare.h>
#include <kernelcheck/execute.h>

#include <algorithm>

#include "backends/stopwatch.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/peak_memory.h"

namespace kc::benchmarks {
namespace {

constexpr double kLongLaunchMs = 1000;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

const AnyTensor& answer_of(const Result& result) {
  if (!result.success()) fail("{}", fmt::streamed(result));
  return result.outputs.at(0).tensor;
}

std::string_view bits_of(const Result& result) {
  const Storage& storage = *answer_of(result).storage;
  return {reinterpret_cast<const char*>(storage.data()), storage.size()};
}

void require_right(const Result& result, const Problem& problem) {
  const Comparison comparison = compare_close(answer_of(result), problem.expected);
  if (!comparison.passed()) fail("{} is wrong: {}", result.kernel, fmt::streamed(comparison));
}

}  // namespace

Times measure_times(Device& device, const Problem& problem, const RunOptions& options,
                    double budget_ms) {
  const Call& call =
      problem.stand_in && device.info().backend != "cpu" ? *problem.stand_in : problem.call;
  if (const auto reason = why_unavailable(device, call)) fail("{}", *reason);  // This compiles.
  std::vector<double> kernel_ms;
  std::vector<double> execute_ms;
  const auto launch = [&] {
    const Stopwatch whole;
    Result result = execute(device, call, options);
    execute_ms.push_back(whole.elapsed_ms());
    kernel_ms.push_back(result.timings.kernel_ms);
    return result;
  };

  const Result first = launch();
  require_right(first, problem);
  if (budget_ms > 0 && first.timings.kernel_ms < kLongLaunchMs) {
    kernel_ms.clear();
    execute_ms.clear();
    const Stopwatch spent;
    do {
      if (bits_of(launch()) != bits_of(first)) fail("{} changed its answer", call.kernel);
    } while (spent.elapsed_ms() < budget_ms);
  }
  return {median(kernel_ms), median(execute_ms), std::hash<std::string_view>{}(bits_of(first))};
}

Footprint measure_footprint(Device& device, const Problem& problem) {
  const auto megabytes = [](const Storage& storage) {
    return static_cast<double>(storage.size()) / kMegabyte;
  };
  reset_peak_memory();
  const Result result = execute(device, problem.call);
  Footprint footprint{.peak_mb = peak_memory_mb() - megabytes(*problem.expected.storage)};
  for (const Buffer& buffer : problem.call.buffers) {
    footprint.buffers_mb += megabytes(*buffer.contents);
  }
  require_right(result, problem);
  return footprint;
}

}  // namespace kc::benchmarks
