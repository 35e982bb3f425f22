#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/tensor.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kc::benchmarks {

struct Problem {
  Call call;
  AnyTensor expected;  ///< Of the call's first output. Integers must match exactly.
  /// The same work in OpenCL C, where `call` is in a language that only `cpu` runs.
  std::optional<Call> stand_in{};
};

struct Workload {
  std::string_view name;
  Problem (*make)(int size);
  int small;  ///< A few thousand threads.
  int large;  ///< A few seconds of Oclgrind.
  int huge;   ///< About 128 MB of buffers, where that takes `cpu` no more than a few seconds.
  bool has_stand_in = false;
};

/// Those that `cpu` is tuned on.
std::span<const Workload> workloads();
/// Those that it is not.
std::span<const Workload> held_aside_workloads();

std::vector<std::string> names_of(std::span<const Workload> set);

}  // namespace kc::benchmarks
