// Times the checked run of each kernel with and without its memory analysis.

#include <fmt/ostream.h>
#include <kernelcheck/execute.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/rng.h>

#include <algorithm>

#include "framework/core/fail.h"
#include "selftests/benchmarks/workloads.h"

namespace kc::benchmarks {
namespace {

Call naive_transpose(int n) {
  auto y = empty<float>({n, n});
  return Kernel("naive", {EXAMPLES "/transpose/transpose.cl"})(cover({n, n}, {.block = {32, 32}}),
                                                               in(zeros<float>({n, n})), out(y), n);
}

/// No two warps have the same addresses, which is the worst case.
Call at_random(const std::string& statement, int n) {
  const Kernel kernel{"k", Source::text(Language::opencl_c, R"(
    kernel void k(global const int* at, global int* y) {
      const int i = get_global_id(0);)" + statement + "}")};
  auto y = zeros<int>({n});
  return kernel(cover(n, {.block = 256}), in(Rng(1).uniform<int>({n}, 0, n - 1)), inout(y));
}

void compare(std::string_view name, const Call& call, int rounds) {
  std::array<double, 2> fastest{1e9, 1e9};
  for (int round = 0; round < 2 * rounds; ++round) {
    RunOptions options;
    options.analyzes_memory = round % 2 == 1;
    const Result result = execute(find_device({"cpu"}), call, options);
    if (!result.success()) fail("{}", fmt::streamed(result));
    fastest[round % 2] = std::min(fastest[round % 2], result.timings.kernel_ms);
  }
  fmt::print("{:<16} {:8.2f} ms, analyzed {:8.2f} ms ({:.1f}x)\n", name, fastest[0], fastest[1],
             fastest[1] / fastest[0]);
}

void compare_all(bool smoke) {
  const int rounds = smoke ? 1 : 30;
  const int side = smoke ? 32 : 512;
  for (const Workload& each : workloads())
    compare(each.name, each.make(smoke ? each.small : each.large).call, rounds);
  compare("naive transpose", naive_transpose(side), rounds);
  compare("random gather", at_random("y[i] = at[at[i]];", side * side), rounds);
  compare("random atomics", at_random("atomic_inc(y + at[i]);", side * side), rounds);
}

}  // namespace
}  // namespace kc::benchmarks

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends it with its message.
int main(int argc, char** argv) {
  kc::benchmarks::compare_all(argc > 1 && std::string_view(argv[1]) == "--smoke");
}
