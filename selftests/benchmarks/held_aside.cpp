// Tuning against these would spoil them: they show whether speed carries over to other kernels.

#include <kernelcheck/arguments.h>
#include <kernelcheck/kernel.h>
#include <kernelcheck/rng.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "selftests/benchmarks/workloads.h"

namespace kc::benchmarks {
namespace {

Kernel kernel(const char* entry) { return {entry, {KERNELS "/held_aside/kernels.cl"}}; }

Problem gravity(int n) {
  constexpr int kAttractors = 32;
  constexpr float kSoftening = 0.25f;
  Rng rng(21);
  const auto bodies = rng.uniform<float>({n, 4}, 0, 1);
  const auto attractors = rng.uniform<float>({kAttractors, 4}, 0, 1);
  auto accelerations = empty<float>({n, 4});
  auto expected = zeros<double>({n, 4});
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < kAttractors; ++j) {
      std::array<double, 3> apart{};
      for (int axis = 0; axis < 3; ++axis) {
        apart[axis] = double{attractors[4 * j + axis]} - bodies[4 * i + axis];
      }
      const double square =
          std::inner_product(apart.begin(), apart.end(), apart.begin(), double{kSoftening});
      const double pull = attractors[4 * j + 3] / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis) expected[4 * i + axis] += apart[axis] * pull;
    }
  }
  return {kernel("gravity")(cover(n, {.block = 128}), in(bodies), in(attractors),
                            out(accelerations), kAttractors, kSoftening),
          expected.any()};
}

Problem blur(int n) {
  constexpr std::array kBinomial{1, 4, 6, 4, 1};
  const auto weights =
      from_function<int>({5, 5}, [&](auto y, auto x) { return kBinomial[y] * kBinomial[x]; });
  const auto image = Rng(22).uniform<std::uint8_t>({n, n, 4}, 0, 255);
  auto blurred = empty<std::uint8_t>({n, n, 4});
  const std::uint8_t* bytes = image.data();
  const auto inside = [&](std::int64_t i) { return std::clamp<std::int64_t>(i, 0, n - 1); };
  const auto expected = from_function<std::uint8_t>({n, n, 4}, [&](auto y, auto x, auto channel) {
    int sum = 128;
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j) {
        const std::int64_t pixel = inside(y + i - 2) * n + inside(x + j - 2);
        sum += kBinomial[i] * kBinomial[j] * bytes[4 * pixel + channel];
      }
    }
    return sum / 256;
  });
  return {
      kernel("blur")(cover({n, n}, {.block = {16, 16}}), in(image), in(weights), out(blurred), n),
      expected.any()};
}

Problem edit_distance(int n) {
  constexpr int kWord = 6;
  constexpr int kQuery = 8;
  Rng rng(23);
  const auto words = rng.uniform<std::uint8_t>({n, kWord}, 'a', 'd');
  const auto query = rng.uniform<std::uint8_t>({kQuery}, 'a', 'd');
  auto distances = empty<int>({n});
  const auto expected = from_function<int>({n}, [&](auto word) {
    std::array<std::array<int, kQuery + 1>, kWord + 1> cost{};
    std::iota(cost[0].begin(), cost[0].end(), 0);
    for (int i = 1; i <= kWord; ++i) {
      cost[i][0] = i;
      for (int j = 1; j <= kQuery; ++j) {
        const int change = words[word * kWord + i - 1] == query[j - 1] ? 0 : 1;
        cost[i][j] =
            std::min({cost[i - 1][j - 1] + change, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      }
    }
    return cost[kWord][kQuery];
  });
  return {kernel("edit_distance")(cover(n, {.block = 64}), in(words), in(query), out(distances),
                                  kWord, kQuery),
          expected.any()};
}

Problem relax(int n) {
  struct Edge {
    int from;
    int to;
    int length;
  };
  const int nodes = n / 8;
  Rng rng(25);
  const auto ends = rng.uniform<int>({n, 2}, 0, nodes - 1);
  const auto lengths = rng.uniform<int>({n}, 1, 100);
  const auto distances = rng.uniform<int>({nodes}, 0, 1000);
  auto edges = zeros<Edge>({n});
  auto next = distances;
  auto expected = distances;
  for (int i = 0; i < n; ++i) {
    const Edge edge = edges[i] = {ends[2 * i], ends[2 * i + 1], lengths[i]};
    expected[edge.to] = std::min(expected[edge.to], distances[edge.from] + edge.length);
  }
  return {kernel("relax")(cover(n, {.block = 256}), in(edges), in(distances), inout(next), n),
          expected.any()};
}

constexpr Workload kHeldAside[] = {
    {"gravity", gravity, 1 << 11, 1 << 14, 1 << 22},
    {"blur", blur, 48, 128, 2048},
    {"edit_distance", edit_distance, 1 << 11, 10 << 10, 1 << 21},
    {"relax", relax, 1 << 12, 3 << 16, 10 << 20},
};

}  // namespace

std::span<const Workload> held_aside_workloads() { return kHeldAside; }

}  // namespace kc::benchmarks
