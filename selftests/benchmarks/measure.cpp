#include "selftests/benchmarks/measure.h"

#include <fmt/ostream.h>
#include <kernelcheck/compare.h>
#include <kernelcheck/execute.h>

#include <algorithm>

#include "backends/stopwatch.h"
#include "framework/core/fail.h"

namespace kc::benchmarks {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string_view bits_of(const AnyTensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.storage->data()), tensor.storage->size()};
}

}  // namespace

Measurement measure(Device& device, const Workload& workload, int size, double budget_ms) {
  const Problem problem = workload.make(size);
  const Call& call =
      problem.stand_in && device.info().backend != "cpu" ? *problem.stand_in : problem.call;
  std::vector<double> kernel_ms;
  std::vector<double> execute_ms;
  std::string first_bits;
  const Stopwatch spent;
  do {
    const Stopwatch whole;
    const Result result = execute(device, call);
    execute_ms.push_back(whole.elapsed_ms());
    kernel_ms.push_back(result.timings.kernel_ms);

    if (!result.success()) fail("{}", fmt::streamed(result));
    const AnyTensor& output = result.outputs.at(0).tensor;
    if (kernel_ms.size() == 1) {
      const Comparison comparison = compare_close(output, problem.expected);
      if (!comparison.passed()) fail("{} is wrong: {}", workload.name, fmt::streamed(comparison));
      first_bits = bits_of(output);
    } else if (bits_of(output) != first_bits) {
      fail("{} gave another answer in launch {}", workload.name, kernel_ms.size());
    }
  } while (spent.elapsed_ms() < budget_ms);
  return {std::string(workload.name), size, median(kernel_ms), median(execute_ms),
          std::hash<std::string>{}(first_bits)};
}

}  // namespace kc::benchmarks
