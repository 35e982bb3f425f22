#pragma once

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "backends/stopwatch.h"

namespace kc::benchmarks {

struct Timer {
  bool is_smoke = false;  ///< Each piece of work runs once, only to show that it can.

  /// The median over half a second, and at least five runs. `work` returns whether it went right.
  double ms(const auto& work) const {
    std::vector<double> times;
    const Stopwatch spent;
    do {
      const Stopwatch one;
      if (!work()) throw std::runtime_error("the timed work gave a wrong answer");
      times.push_back(one.elapsed_ms());
    } while (!is_smoke && (times.size() < 5 || spent.elapsed_ms() < 500));
    std::ranges::sort(times);
    return times[times.size() / 2];
  }
};

/// The word after `name` on the command line, or else `otherwise`.
inline std::string_view option(int argc, char** argv, std::string_view name,
                               std::string_view otherwise = {}) {
  char** const found = std::find(argv + 1, argv + argc, name);
  if (found == argv + argc - 1) throw std::runtime_error(std::string(name) + " needs a value");
  return found == argv + argc ? otherwise : found[1];
}

/// The `main` of a benchmark that takes `--smoke`.
int run_benchmark(int argc, char** argv, const auto& body) {
  try {
    body(Timer{std::count(argv + 1, argv + argc, std::string_view("--smoke")) > 0});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace kc::benchmarks
