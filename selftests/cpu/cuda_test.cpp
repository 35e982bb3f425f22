#include <kernelcheck/rng.h>

#include <cmath>

#include "selftests/cpu/virtual_gpu.h"

namespace kc::cpu_test {
namespace {

using enum FindingKind;

TEST(Cuda, PassesStructsThroughCallsAndReadsVariables) {
  const Kernel kernel = cuda(R"(
    struct P { float a[5]; signed char c; double d; };
    __device__ int table[4] = {1, 2, 3, 4};
    __device__ int* pointers[2] = {&table[1], &table[3]};
    __constant__ short scale[2][2] = {{1, -2}, {3, 4}};
    __device__ __noinline__ P bump(P p, int i, short by) { p.a[i] += by; p.c -= i; return p; }
    __global__ void k(P p, double* y) {
      int t = threadIdx.x;
      P q = t % 2 ? bump(p, t % 5, scale[0][t % 2]) : bump(bump(p, 0, 1), 1, 1);
      y[t] = q.a[t % 5] + q.c + q.d + *pointers[t % 2];
    })");
  struct P {
    float a[5];
    signed char c;
    double d;
  };
  for (const int optimization : {0, 3}) {
    auto y = empty<double>({4});
    run(kernel.with_options({.optimization = optimization})(
        {.block = 4}, P{{10, 20, 30, 40, 50}, -1, 0.5}, out(y)));
    EXPECT_THAT(y.to_vector(), testing::ElementsAre(11.5, 20.5, 30.5, 38.5));
  }
}

TEST(Cuda, TheMathLibraryGivesTheHostsAnswers) {
  const Kernel kernel = cuda(R"(template <class T> __global__ void k(const T* x, double* y) {
      T v = x[threadIdx.x];
      double* out = y + 8 * threadIdx.x;
      out[0] = exp(v); out[1] = log(v); out[2] = sin(v * T(1048576)); out[3] = pow(v, T(2.5));
      out[4] = tanh(v); out[5] = erf(v); out[6] = atan2(v, T(-3)); out[7] = fmod(v, T(0.375));
    })");
  for (const DType dtype : {f32, f64}) {
    const AnyTensor x = Rng(1).uniform(dtype, {100}, 0.01, 30);
    auto y = empty<double>({100, 8});
    run(kernel.instantiate(dtype)({.block = 100}, in(x), out(y)));
    const Tensor<double> inputs(x.cast(f64));
    for (int i = 0; i < 100; ++i) {
      const double v = inputs[i];
      const double expected[] = {std::exp(v),       std::log(v),        std::sin(v * 1048576),
                                 std::pow(v, 2.5),  std::tanh(v),       std::erf(v),
                                 std::atan2(v, -3), std::fmod(v, 0.375)};
      for (int f = 0; f < 8; ++f) {
        ASSERT_NEAR(y(i, f), expected[f], std::fabs(expected[f]) * (dtype == f32 ? 5e-7 : 1e-15))
            << f << " of " << v;
      }
    }
  }
}

TEST(Cuda, PrintsAndAsserts) {
  const Kernel kernel = cuda(R"(
    #include <cassert>
    #include <cstdio>
    __global__ void k(int n) {
      printf("%d|%-4s|%6.2f|%llx|%c|%%|%*u\n", -(int)threadIdx.x, "ab", 1.5f, 1ULL << 40, 'z', 3, n);
      assert(threadIdx.x < n);
    })");
  EXPECT_EQ(run(kernel({.block = 2}, 2)).printed,
            "0|ab  |  1.50|10000000000|z|%|  2\n-1|ab  |  1.50|10000000000|z|%|  2\n");
  EXPECT_THAT(try_run(kernel({.block = 8}, 3)).findings,
              IsOnly(assertion, "thread (3,0,0)", "`threadIdx.x < n`"));
}

TEST(Cuda, AFindingInALibraryNamesTheUsersLine) {
  const int line = __LINE__ + 3;
  const Kernel kernel = cuda(R"(__global__ void k(int* y) {
      extern __shared__ int pool[];
      atomicExch(&pool[threadIdx.x], 1);
      *y = 0;
    })");
  for (const int optimization : {0, 3}) {
    auto y = empty<int>({1});
    const Kernel variant = kernel.with_options({.optimization = optimization});
    run(variant({.block = 8, .shared_bytes = 32}, out(y)));
    const auto findings = try_run(variant({.block = 8, .shared_bytes = 28}, out(y))).findings;
    ASSERT_THAT(findings, IsOnly(out_of_bounds, "shared pool[7]", "shared_bytes"));
    EXPECT_EQ(findings[0].locations.at(0), (Location{__FILE__, line}));
  }
}

TEST(Cuda, EachLocalArrayHasItsOwnBounds) {
  const Kernel kernel = cuda(R"(__global__ void k(int* y, int n, int i, int j) {
      int u[8], v[8];
      for (int m = 0; m < n; ++m) u[m] = m, v[m] = -m;
      *y = u[i] + v[j];
    })");
  auto y = empty<int>({1});
  run(kernel({}, out(y), 8, 7, 3));
  EXPECT_EQ(y[0], 4);
  EXPECT_THAT(try_run(kernel({}, out(y), 8, 8, 0)).findings,
              IsOnly(out_of_bounds, "local array[8]"));
  EXPECT_THAT(try_run(kernel({}, out(y), 8, 0, 8)).findings,
              IsOnly(out_of_bounds, "local array[8]"));
}

// The shape of the example in the CUDA programming guide's section on memory fences.
TEST(Cuda, TheLastBlockMaySumAndResetTheCounter) {
  const Kernel kernel = cuda(R"(
    __device__ unsigned finished = 0;
    __global__ void k(const float* x, volatile float* partial, bool fenced) {
      __shared__ bool is_last;
      if (threadIdx.x == 0) {
        partial[blockIdx.x] = x[blockIdx.x];
        if (fenced) __threadfence();
        is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
      }
      __syncthreads();
      if (!is_last || threadIdx.x != 0) return;
      float total = 0;
      for (int i = 0; i < gridDim.x; ++i) total += partial[i];
      partial[0] = total;
      finished = 0;
    })");
  const auto x = full<float>({500}, 2);
  auto partial = empty<float>({500});
  run(kernel({.grid = 500, .block = 64}, in(x), out(partial), true));
  EXPECT_EQ(partial[0], 1000);
  EXPECT_THAT(try_run(kernel({.grid = 500, .block = 64}, in(x), out(partial), false)).findings,
              IsOnly(data_race, "partial[0]"));
}

TEST(Cuda, OneThreadsTicketServesAWholeBlocksFences) {
  const Kernel kernel =
      cuda(R"(__global__ void k(int* part, unsigned* tickets, int* y, int fencers) {
      __shared__ bool is_last;
      part[blockIdx.x * blockDim.x + threadIdx.x] = 1;
      if (threadIdx.x < fencers) __threadfence();
      __syncthreads();
      if (threadIdx.x == 0) is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
      __syncthreads();
      if (!is_last) return;
      __threadfence();
      int sum = 0;
      for (int b = 0; b < gridDim.x; ++b) sum += part[b * blockDim.x + threadIdx.x];
      y[threadIdx.x] = sum;
    })");
  const auto findings = [&](int fencers) {
    auto tickets = zeros<unsigned>({1});
    auto y = empty<int>({64});
    return try_run(kernel({.grid = 50, .block = 64}, scratch(empty<int>({3200})), inout(tickets),
                          out(y), fencers))
        .findings;
  };
  EXPECT_THAT(findings(64), testing::IsEmpty());
  EXPECT_THAT(findings(63), IsOnly(data_race, "part[63]"));
}

TEST(Cuda, RecursesThroughVirtualFunctions) {
  const Kernel kernel = cuda(R"(
    struct Node { __device__ virtual int value(int n) const = 0; };
    struct Leaf : Node { __device__ int value(int n) const override { return n; } };
    struct Fork : Node {
      const Node* leaf;
      __device__ int value(int n) const override {
        const Node* next[2] = {n < 2 ? leaf : this, this};
        return n < 2 ? next[n & 0]->value(n) : next[n % 2]->value(n - 1) + value(n - 2);
      }
    };
    __global__ void k(int* y) {
      Leaf leaf;
      Fork fork;
      fork.leaf = &leaf;
      y[threadIdx.x] = fork.value(threadIdx.x);
    })");
  for (const int optimization : {0, 3}) {
    auto y = empty<int>({8});
    run(kernel.with_options({.optimization = optimization})({.block = 8}, out(y)));
    EXPECT_THAT(y.to_vector(), testing::ElementsAre(0, 1, 1, 2, 3, 5, 8, 13));
  }
}

TEST(Cuda, AGridBarrierOrdersBlocks) {
  const Kernel kernel = cuda(R"(
    #include <cooperative_groups.h>
    __global__ void k(int* staged, int* y, bool waits) {
      auto grid = cooperative_groups::this_grid();
      staged[grid.thread_rank()] = grid.thread_rank();
      if (waits) grid.sync();
      y[grid.thread_rank()] = staged[grid.size() - 1 - grid.thread_rank()];
    })");
  auto staged = zeros<int>({50 * 64});
  auto y = empty<int>({50 * 64});
  run(kernel({.grid = 50, .block = 64}, inout(staged), out(y), true));
  EXPECT_EQ(y[0], 50 * 64 - 1);
  EXPECT_THAT(try_run(kernel({.grid = 50, .block = 64}, inout(staged), out(y), false)).findings,
              IsOnly(data_race));
}

}  // namespace
}  // namespace kc::cpu_test
