#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <optional>
#include <string_view>

namespace kc::benchmarks {

/// What our time should be beside a peer's. With no field set, the row is only for information.
struct Target {
  std::optional<double> times_faster;
  std::optional<double> at_most_times;
  double or_more_ms = 0;  ///< `at_most_times` is also met by taking no more than this much longer.
};

inline void print_heading(std::string_view own, std::string_view peer) {
  fmt::print("\n| Work | {}, ms | {}, ms | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|\n",
             own, peer);
}

inline void print_row(std::string_view work, double ms, double peer_ms, const Target& target = {}) {
  const auto met = [](bool is_met) { return is_met ? "yes" : "NO"; };
  fmt::print("| {} | {:.4g} | {:.4g} | ", work, ms, peer_ms);
  if (const auto most = target.at_most_times) {
    fmt::print("{:.2f} times as long | at most {}{} | {} |\n", ms / peer_ms, *most,
               target.or_more_ms > 0 ? fmt::format(", or {} ms more", target.or_more_ms) : "",
               met(ms <= *most * peer_ms || ms <= peer_ms + target.or_more_ms));
  } else if (const auto least = target.times_faster) {
    fmt::print("{:.2f} times as fast | {} | {} |\n", peer_ms / ms, *least,
               met(ms * *least <= peer_ms));
  } else {
    fmt::print("{:.2f} times as fast | | |\n", peer_ms / ms);
  }
  std::fflush(stdout);
}

}  // namespace kc::benchmarks
