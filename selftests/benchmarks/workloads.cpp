#include "selftests/benchmarks/workloads.h"

#include <kernelcheck/arguments.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/rng.h>

namespace kc::benchmarks {
namespace {

Problem saxpy(int n) {
  const Kernel kernel{"saxpy", {EXAMPLES "/saxpy/saxpy.cl"}};
  Rng rng(1);
  const auto x = rng.uniform<float>({n}, -1, 1);
  auto y = rng.uniform<float>({n}, -1, 1);
  auto expected = zeros<double>({n});
  for (int i = 0; i < n; ++i) expected[i] = 2.5 * x[i] + y[i];
  return {kernel(cover(n, {.block = 256}), 2.5f, in(x), inout(y), n), expected};
}

Problem matmul(int n) {
  const Kernel kernel{"matmul", {EXAMPLES "/matmul/matmul.cl"}};
  Rng rng(2);
  const auto a = rng.uniform<float>({n, n}, -1, 1);
  const auto b = rng.uniform<float>({n, n}, -1, 1);
  auto c = empty<float>({n, n});
  auto expected = zeros<double>({n, n});
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      for (int k = 0; k < n; ++k) expected(row, column) += double{a(row, k)} * b(k, column);
    }
  }
  return {kernel(cover({n, n}, {.block = {16, 16}}), in(a), in(b), out(c), n, n, n), expected};
}

Problem reduce(int n) {
  constexpr int kBlock = 256;
  const Kernel kernel{"block_sums", {EXAMPLES "/reduce/reduce.cl"}};
  const Launch launch = cover(n, {.block = kBlock});
  Rng rng(3);
  const auto x = rng.uniform<float>({n}, 0, 1);
  auto sums = empty<float>({launch.grid.x});
  auto expected = zeros<double>({launch.grid.x});
  for (int i = 0; i < n; ++i) expected[i / kBlock] += x[i];
  return {kernel(launch, in(x), out(sums), n), expected};
}

// The large sizes take Oclgrind a few seconds each.
constexpr Workload kWorkloads[] = {
    {"saxpy", saxpy, 1 << 12, 1 << 20},
    {"matmul", matmul, 32, 128},
    {"reduce", reduce, 1 << 12, 1 << 18},
};

}  // namespace

std::span<const Workload> workloads() { return kWorkloads; }

}  // namespace kc::benchmarks
