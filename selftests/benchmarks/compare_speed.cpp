// Times cpu beside Oclgrind and PoCL; docs/performance.md has the method. Oclgrind takes over the
// OpenCL of a whole process, so this program runs itself once for each of those.

#include <fmt/format.h>
#include <kernelcheck/execute.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <sstream>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/measure.h"

namespace kc::benchmarks {
namespace {

using Words = std::vector<std::string>;
using Column = std::vector<Measurement>;

struct Settings {
  Words only{"cpu", "oclgrind", "pocl"};
  Words kernels;
  Words sizes{"small", "large"};
  double budget_ms = 300;
  bool is_child = false;
  Words arguments;
};

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

Words split(const std::string& list) {
  Words words;
  std::istringstream stream(list);
  for (std::string word; std::getline(stream, word, ',');) words.push_back(word);
  return words;
}

Column measure_all(const std::string& backend, const Settings& settings) {
  Column column;
  Device& device = find_device({backend});
  for (const Workload& each : workloads()) {
    if (!settings.kernels.empty() && !has(settings.kernels, each.name)) continue;
    if (settings.budget_ms > 0) measure(device, each, each.small, 0);
    for (const std::string& size : settings.sizes) {
      const int extent = size == "small" ? each.small : size == "large" ? each.large : each.huge;
      column.push_back(measure(device, each, extent, settings.budget_ms));
    }
  }
  return column;
}

void write_results(const Settings& settings) {
  std::string text;
  for (const Measurement& each : measure_all("opencl", settings)) {
    text += fmt::format("{} {} {} {}\n", each.workload, each.size, each.kernel_ms, each.execute_ms);
  }
  write_file("results", text);
}

Column run_child(const std::string& name, const Settings& settings) {
  Words command = name == "pocl"
                      ? Words{"/usr/bin/env", "OCL_ICD_VENDORS=pocl.icd"}
                      : Words{"/usr/bin/env", "oclgrind", "--data-races", "--uninitialized"};
  command.insert(command.end(), {std::filesystem::canonical("/proc/self/exe"), "--child"});
  command.insert(command.end(), settings.arguments.begin(), settings.arguments.end());
  const ScratchFolder folder;
  const ProcessResult child = run_process(command, folder.path());
  // Oclgrind reports by printing, and would be slowed by it.
  if (!child.succeeded || (name == "oclgrind" && !child.output.empty())) {
    fail("{} failed:\n{}", name, child.output);
  }
  std::istringstream results(read_file(folder.path() / "results").value());
  Column column;
  for (Measurement each;
       results >> each.workload >> each.size >> each.kernel_ms >> each.execute_ms;) {
    column.push_back(each);
  }
  return column;
}

void compare(const Settings& settings) {
  const Column ours = measure_all("cpu", settings);
  std::vector<Column> peers;
  fmt::print("{:<22}{:>10}{:>10}", "ms", "cpu", "execute");
  for (const std::string& name : settings.only) {
    if (name == "cpu") continue;
    peers.push_back(run_child(name, settings));
    fmt::print("{:>12}{:>10}", name, "cpu/that");
  }
  std::vector<double> logs(peers.size());
  for (std::size_t row = 0; row < ours.size(); ++row) {
    fmt::print("\n{:<12}{:>10}{:>10.4f}{:>10.4f}", ours[row].workload, ours[row].size,
               ours[row].kernel_ms, ours[row].execute_ms);
    for (std::size_t peer = 0; peer < peers.size(); ++peer) {
      const double ratio = ours[row].kernel_ms / peers[peer].at(row).kernel_ms;
      logs[peer] += std::log(ratio) / static_cast<double>(ours.size());
      fmt::print("{:>12.4f}{:>10.3g}", peers[peer][row].kernel_ms, ratio);
    }
  }
  fmt::print("\n");
  for (const double each : logs) fmt::print("geometric mean {:.3g}\n", std::exp(each));
}

void run(const Words& arguments) {
  Settings settings{.arguments = arguments};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& option = arguments[i];
    if (option == "--child") {
      settings.is_child = true;
    } else if (option == "--smoke") {
      settings.sizes = {"small"};
      settings.budget_ms = 0;
    } else if (option == "--only") {
      settings.only = split(arguments.at(++i));
    } else if (option == "--kernels") {
      settings.kernels = split(arguments.at(++i));
    } else if (option == "--size") {
      settings.sizes = split(arguments.at(++i));
    } else if (option == "--ms") {
      settings.budget_ms = std::stod(arguments.at(++i));
    } else {
      fail(
          "the options are --smoke, --only cpu,pocl,oclgrind, --kernels A,B, "
          "--size small,large,huge and --ms TIME_FOR_EACH");
    }
  }
  (settings.is_child ? write_results : compare)(settings);
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  try {
    kc::benchmarks::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "compare_speed: %s\n", error.what());
    return 1;
  }
}
