#include "selftests/benchmarks/workloads.h"

#include <kernelcheck/arguments.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/rng.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kc::benchmarks {
namespace {

constexpr int kBlock = 256;

Problem saxpy(int n) {
  const Kernel kernel{"saxpy", {EXAMPLES "/saxpy/saxpy.cl"}};
  Rng rng(1);
  const auto x = rng.uniform<float>({n}, -1, 1);
  auto y = rng.uniform<float>({n}, -1, 1);
  const auto expected = from_function<double>({n}, [&](auto i) { return 2.5 * x[i] + y[i]; });
  return {kernel(cover(n, {.block = kBlock}), 2.5f, in(x), inout(y), n), expected.any()};
}

Problem stencil(int n) {
  constexpr float kRate = 0.125f;
  const Kernel kernel{"stencil", {KERNELS "/stencil.cl"}};
  const auto x = Rng(2).uniform<float>({n, n}, 0, 1);
  auto y = empty<float>({n, n});
  auto expected = x.cast<double>();
  for (int row = 1; row < n - 1; ++row) {
    for (int i = row * n + 1; i < row * n + n - 1; ++i) {
      expected[i] += kRate * (double{x[i - 1]} + x[i + 1] + x[i - n] + x[i + n] - 4.0 * x[i]);
    }
  }
  return {kernel(cover({n, n}, {.block = {16, 16}}), in(x), out(y), n, kRate), expected.any()};
}

AnyTensor square_product(const AnyTensor& left, const AnyTensor& right) {
  const std::int64_t n = left.shape()[0];
  const auto a = Tensor<double>(left.cast(DType::f64)).to_vector();
  const auto b = Tensor<double>(right.cast(DType::f64)).to_vector();
  std::vector<double> c(n * n);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      for (int column = 0; column < n; ++column) {
        c[row * n + column] += a[row * n + k] * b[k * n + column];
      }
    }
  }
  return Tensor<double>({n, n}, c).any();
}

Problem matmul(int n) {
  const Kernel kernel{"matmul", {EXAMPLES "/matmul/matmul.cl"}};
  Rng rng(3);
  const auto a = rng.uniform<float>({n, n}, -1, 1);
  const auto b = rng.uniform<float>({n, n}, -1, 1);
  auto c = empty<float>({n, n});
  return {kernel(cover({n, n}, {.block = {16, 16}}), in(a), in(b), out(c), n, n, n),
          square_product(a.any(), b.any())};
}

Problem reduce(int n) {
  const Kernel kernel{"block_sums", {EXAMPLES "/reduce/reduce.cl"}};
  const Launch launch = cover(n, {.block = kBlock});
  const auto x = Rng(4).uniform<float>({n}, 0, 1);
  auto sums = empty<float>({launch.grid.x});
  auto expected = zeros<double>({launch.grid.x});
  for (int i = 0; i < n; ++i) expected[i / kBlock] += x[i];
  return {kernel(launch, in(x), out(sums), n), expected.any()};
}

Problem scan(int n) {
  const Kernel kernel{"scan", {KERNELS "/scan.cl"}};
  const auto x = Rng(5).uniform<int>({n}, -1000, 1000);
  auto y = empty<int>({n});
  auto expected = x;
  for (int i = 0; i < n; ++i) {
    if (i % kBlock != 0) expected[i] += expected[i - 1];
  }
  return {kernel(cover(n, {.block = kBlock}), in(x), out(y), n), expected.any()};
}

Problem softmax(int rows) {
  constexpr int kColumns = 512;
  const Kernel kernel = Kernel("softmax", EXAMPLES "/softmax/softmax.cl").define("SUM", "float");
  const auto x = Rng(6).normal<float>({rows, kColumns});
  auto y = empty<float>({rows, kColumns});
  auto expected = x.cast<double>();
  for (int row = 0; row < rows; ++row) {
    const std::span values(&expected(row, 0), kColumns);
    for (double& value : values) value = std::exp(value);
    const double sum = std::reduce(values.begin(), values.end());
    for (double& value : values) value /= sum;
  }
  return {kernel({.grid = rows, .block = 64}, in(x), out(y), kColumns), expected.any()};
}

Problem transpose(int n) {
  const Kernel kernel = Kernel("tiled", EXAMPLES "/transpose/transpose.cl").define("COLUMNS", 33);
  const auto x = Rng(7).uniform<float>({n, n}, -1, 1);
  auto y = empty<float>({n, n});
  return {kernel(cover({n, n}, {.block = {32, 32}}), in(x), out(y), n),
          x.transpose().compact().any()};
}

Problem histogram(int n) {
  constexpr int kBytesPerThread = 8;
  const Kernel kernel{"histogram", {KERNELS "/histogram.cl"}};
  const auto bytes = Rng(8).uniform<std::uint8_t>({n}, 0, 255);
  auto totals = zeros<std::uint32_t>({256});
  auto expected = totals;
  for (int i = 0; i < n; ++i) ++expected[bytes[i]];
  return {kernel(cover(n / kBytesPerThread, {.block = kBlock}), in(bytes), inout(totals), n),
          expected.any()};
}

// Each row has 1 to 15 entries, in any columns.
Problem spmv(int rows) {
  const Kernel kernel{"spmv", {KERNELS "/spmv.cl"}};
  Rng rng(9);
  auto starts = rng.uniform<int>({rows + 1}, 1, 15);
  std::exclusive_scan(starts.data(), starts.data() + starts.size(), starts.data(), 0);
  const auto columns = rng.uniform<int>({starts[rows]}, 0, rows - 1);
  const auto values = rng.uniform<float>({starts[rows]}, -1, 1);
  const auto x = rng.uniform<float>({rows}, -1, 1);
  auto y = empty<float>({rows});
  auto expected = zeros<double>({rows});
  for (int row = 0; row < rows; ++row) {
    for (int i = starts[row]; i < starts[row + 1]; ++i) {
      expected[row] += double{values[i]} * x[columns[i]];
    }
  }
  return {kernel(cover(rows, {.block = kBlock}), in(starts), in(columns), in(values), in(x), out(y),
                 rows),
          expected.any()};
}

Problem collatz(int n) {
  constexpr int kLargest = 100'000;  // No path from here or below leaves 32 bits.
  const Kernel kernel{"collatz", {KERNELS "/collatz.cl"}};
  const auto numbers = Rng(10).uniform<std::uint32_t>({n}, 1, kLargest);
  auto steps = empty<int>({n});
  const auto expected = from_function<int>({n}, [&](auto i) {
    int count = 0;
    for (std::uint64_t v = numbers[i]; v > 1; v = v % 2 == 0 ? v / 2 : 3 * v + 1) ++count;
    return count;
  });
  return {kernel(cover(n, {.block = kBlock}), in(numbers), out(steps), n), expected.any()};
}

Problem bitonic(int n) {
  const Kernel kernel{"bitonic", {KERNELS "/bitonic.cl"}};
  auto keys = Rng(11).uniform<int>({n}, -1'000'000, 1'000'000);
  auto expected = keys;
  for (int i = 0; i < n; i += kBlock) std::ranges::sort(std::span(&expected[i], kBlock));
  return {kernel(cover(n, {.block = kBlock}), inout(keys)), expected.any()};
}

Problem black_scholes(int n) {
  constexpr double kRate = 0.02;
  constexpr double kVolatility = 0.3;
  Rng rng(24);
  const auto spot = rng.uniform<double>({n}, 50, 150);
  const auto strike = rng.uniform<double>({n}, 50, 150);
  const auto years = rng.uniform<double>({n}, 0.25, 10);
  auto price = empty<double>({n});
  const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const auto expected = from_function<double>({n}, [&](auto i) {
    const double discounted = strike[i] * std::exp(-kRate * years[i]);
    const double spread = kVolatility * std::sqrt(years[i]);
    const double middle = std::log(spot[i] / discounted) / spread;
    return spot[i] * below(middle + spread / 2) - discounted * below(middle - spread / 2);
  });
  const Kernel kernel{"black_scholes", {KERNELS "/black_scholes.cl"}};
  return {kernel(cover(n, {.block = kBlock}), in(spot), in(strike), in(years), out(price), kRate,
                 kVolatility, n),
          expected.any()};
}  // namespace

[[maybe_unused]] Problem wmma(int n) {
  const Kernel kernel{"gemm", {EXAMPLES "/tensor_core_gemm/gemm.cu"}};
  const Kernel stand_in{"gemm", {KERNELS "/half_gemm.cl"}};
  Rng rng(12);
  const AnyTensor a = rng.uniform(DType::f16, {n, n}, -1, 1);
  const AnyTensor b = rng.uniform(DType::f16, {n, n}, -1, 1);
  auto c = empty<float>({n, n});
  return {kernel({.grid = {n / 32, n / 32}, .block = 128}, in(a), in(b), out(c), n, n, n),
          square_product(a, b),
          stand_in(cover({n, n}, {.block = {16, 16}}), in(a), in(b), out(c), n, n, n)};
}

constexpr Workload kWorkloads[] = {
    {"saxpy", saxpy, 1 << 12, 1 << 20, 1 << 24},
    {"stencil", stencil, 64, 640, 4096},
    {"matmul", matmul, 48, 112, 768},
    {"reduce", reduce, 1 << 12, 1 << 17, 1 << 25},
    {"scan", scan, 1 << 12, 1 << 16, 1 << 24},
    {"softmax", softmax, 32, 384, 1 << 15},
    {"transpose", transpose, 64, 640, 4096},
    {"histogram", histogram, 1 << 15, 1 << 20, 1 << 27},
    {"spmv", spmv, 1 << 12, 1 << 17, 7 << 18},
    {"collatz", collatz, 1 << 11, 3 << 13, 1 << 22},
    {"bitonic", bitonic, 1 << 11, 1 << 14, 1 << 22},
    {"black_scholes", black_scholes, 1 << 12, 1 << 17, 1 << 22},
#if KC_TEST_CUDA
    {"wmma", wmma, 64, 96, 768, true},
#endif
};  // namespace kc::benchmarks

}  // namespace

std::span<const Workload> workloads() { return kWorkloads; }

std::vector<std::string> names_of(std::span<const Workload> set) {
  std::vector<std::string> names;
  for (const Workload& workload : set) names.emplace_back(workload.name);
  return names;
}

}  // namespace kc::benchmarks
