#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/tensor.h>

#include <span>
#include <string_view>

namespace kc::benchmarks {

struct Problem {
  Call call;
  Tensor<double> expected;  ///< Of the call's first output.
};

struct Workload {
  std::string_view name;
  Problem (*make)(int size);
  int small;
  int large;
};

std::span<const Workload> workloads();

}  // namespace kc::benchmarks
