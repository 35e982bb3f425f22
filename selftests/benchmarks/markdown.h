#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

namespace kc::benchmarks {

using Cells = std::vector<std::string>;

/// To three digits, or to a whole number.
inline std::string rounded(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

/// The first row is the header.
inline void print_table(std::vector<Cells> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  Cells rule;
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  rows.insert(rows.begin() + 1, rule);
  for (Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i].resize(widths[i], ' ');
    fmt::print("| {} |\n", fmt::join(row, " | "));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace kc::benchmarks
