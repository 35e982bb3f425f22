// Times cpu beside Oclgrind and PoCL; docs/performance.md has the method. Oclgrind takes over the
// OpenCL of a whole process, so this program runs itself once for each contender.

#include <fmt/format.h>
#include <kernelcheck/execute.h>

#include <cstdio>
#include <filesystem>
#include <sstream>
#include <thread>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/measure.h"

namespace kc::benchmarks {
namespace {

using Words = std::vector<std::string>;
using Column = std::vector<Measurement>;

struct Contender {
  std::string name;
  std::string backend;
  Words launcher;        ///< Arguments of `env` that come before the program.
  std::string device{};  ///< A part of its name, to be sure of what was timed.
};

// Ratios are to the first.
std::vector<Contender> contenders() {
  return {
      {"cpu", "cpu", {}},
      {"Oclgrind", "opencl", {"oclgrind"}, "Oclgrind"},
      {"Oclgrind, checking", "opencl", {"oclgrind", "--data-races", "--uninitialized"}, "Oclgrind"},
      {"PoCL", "opencl", {"OCL_ICD_VENDORS=pocl.icd"}}};
}

constexpr const char* kResultsFile = "results";

// The child's side: the device's name on one line, then a line for each measurement.
void write_results(const std::string& backend, bool smoke) {
  Device& device = find_device({backend});
  std::string text = device.info().name + "\n";
  for (const Measurement& each : measure(device, smoke)) {
    text += fmt::format("{} {} {} {}\n", each.workload, each.size, each.kernel_ms, each.execute_ms);
  }
  write_file(kResultsFile, text);
}

Column run_child(const Contender& contender, bool smoke) {
  Words command{"/usr/bin/env"};
  command.insert(command.end(), contender.launcher.begin(), contender.launcher.end());
  command.insert(command.end(), {std::filesystem::canonical("/proc/self/exe"), "--child",
                                 contender.backend, smoke ? "smoke" : "full"});
  const ScratchFolder folder;
  const ProcessResult child = run_process(command, folder.path());
  // Oclgrind reports by printing, and would be slowed by it.
  if (!child.succeeded || (contender.device == "Oclgrind" && !child.output.empty())) {
    fail("{} failed:\n{}", contender.name, child.output);
  }

  std::istringstream results(read_file(folder.path() / kResultsFile).value());
  std::string device;
  std::getline(results, device);
  if (device.find(contender.device) == std::string::npos) {
    fail("{} ran on {} instead", contender.name, device);
  }
  fmt::print("{}: {}\n", contender.name, device);
  std::fflush(stdout);
  Column column;
  for (Measurement each;
       results >> each.workload >> each.size >> each.kernel_ms >> each.execute_ms;) {
    column.push_back(each);
  }
  return column;
}

std::string rounded(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

void print_row(const Words& cells) { fmt::print("| {:<18} |\n", fmt::join(cells, " | ")); }

void compare(bool smoke) {
  Words header{"Kernel, size", "cpu, whole execute"};
  std::vector<Column> columns;
  for (const Contender& contender : contenders()) {
    header.push_back(contender.name);
    columns.push_back(run_child(contender, smoke));
  }

  fmt::print(
      "\nMilliseconds on {} hardware threads, with each kernel time's ratio to that of cpu. ",
      std::thread::hardware_concurrency());
  fmt::print("Every answer was right.\n\n");
  print_row(header);
  print_row(Words(header.size(), std::string(18, '-')));
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    const Measurement& ours = columns.front()[row];
    Words cells{fmt::format("{}, {}", ours.workload, ours.size), rounded(ours.execute_ms),
                rounded(ours.kernel_ms)};
    for (const Column& column : std::span(columns).subspan(1)) {
      const double theirs = column.at(row).kernel_ms;
      cells.push_back(fmt::format("{} ({}x)", rounded(theirs), rounded(theirs / ours.kernel_ms)));
    }
    print_row(cells);
  }
}

void run(const Words& arguments) {
  if (arguments.size() == 3 && arguments[0] == "--child") {
    write_results(arguments[1], arguments[2] == "smoke");
  } else if (arguments.empty() || arguments == Words{"--smoke"}) {
    compare(!arguments.empty());
  } else {
    fail("the only option is --smoke, which launches each small size once, with no warm-up");
  }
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
