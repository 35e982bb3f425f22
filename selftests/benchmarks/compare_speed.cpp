// Times cpu beside Oclgrind, PoCL and itself; docs/performance.md has the method.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "framework/core/fail.h"
#include "framework/core/parallel.h"
#include "selftests/benchmarks/compare_tables.h"

namespace kc::benchmarks {
namespace {

struct Settings {
  Words only{"cpu", "one-core", "analysis", "full-checks", "pocl", "oclgrind", "memory"};
  Words simd = simd_levels();
  Job job;
  std::string memory_size = "huge";

  bool wants(const std::string& part) const { return std::ranges::count(only, part) > 0; }
};

void require_same_bits(const Job& job, const Column& column, const Column& first,
                       const std::string& what) {
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (column.at(i).digest != first[i].digest) {
      fail("{} gave other bits with {}", job.kernels[i / job.sizes.size()], what);
    }
  }
}

void compare_times(const std::string& title, const Job& job, const Settings& settings) {
  // With no child, a profiler sees the work.
  const bool is_here = settings.only == Words{"cpu"} && settings.simd.size() == 1;
  Columns columns;
  Column first;
  if (settings.wants("oclgrind")) {
    columns["oclgrind"] = time_in_child("oclgrind", settings.simd.front(), job);
  }
  for (const std::string& simd : settings.simd) {
    columns["cpu"] = (is_here ? time_here : time_in_child)("cpu", simd, job);
    if (first.empty()) first = columns["cpu"];
    require_same_bits(job, columns["cpu"], first, simd);
    for (const char* contender : {"one-core", "analysis", "full-checks"}) {
      if (!settings.wants(contender)) continue;
      columns[contender] = time_in_child(contender, simd, job);
      require_same_bits(job, columns[contender], first, contender);
    }
    if (settings.wants("pocl")) columns["pocl"] = time_in_child("pocl", simd, job);
    fmt::print("## {}, {}, {} cores\n\n", title, simd, core_count());
    print_times(job, columns);
  }
}

void compare(const std::string& title, const Words& kernels, const Settings& settings) {
  Job job = settings.job;
  job.kernels = kernels;
  if (settings.only != Words{"memory"}) compare_times(title, job, settings);
  if (!settings.wants("memory")) return;
  std::vector<Footprint> footprints;
  for (const std::string& kernel : kernels) {
    footprints.push_back(footprint_in_child(kernel, settings.memory_size));
  }
  fmt::print("## {}, peak memory\n\n", title);
  print_footprints(kernels, footprints);
}

int run(int argc, char** argv) {
  Settings settings;
  Job& job = settings.job;
  std::string child;
  bool is_held_aside = false;
  bool is_smoke = false;
  CLI::App app(
      "Times cpu beside Oclgrind, PoCL and itself. --only, --kernels, --size and --smoke "
      "leave out the held-aside kernels and, unless --simd names them, the older SIMD levels.");
  const auto add_list = [&](const char* name, Words& words, const char* help) {
    return app.add_option(name, words, help)->delimiter(',');
  };
  const auto* only = add_list("--only", settings.only, "What to measure; cpu alone runs in process")
                         ->check(CLI::IsMember(settings.only));
  const auto* simd =
      add_list("--simd", settings.simd, "For cpu and PoCL")->check(CLI::IsMember(settings.simd));
  auto* kernels = add_list("--kernels", job.kernels, "By name");
  const auto* size = add_list("--size", job.sizes, "For times; memory is measured at huge")
                         ->check(CLI::IsMember({"small", "large", "huge"}));
  app.add_option("--ms", job.budget_ms, "How long to repeat each launch")->capture_default_str();

  app.add_flag("--held-aside", is_held_aside, "Only the kernels that cpu is not tuned on")
      ->excludes(kernels);
  app.add_flag("--smoke", is_smoke, "One small launch of each, to show that it works");
  app.add_option("--child", child)->group("");
  CLI11_PARSE(app, argc, argv);

  if (!child.empty()) {
    serve_parent(child, settings.simd.front(), job);
    return 0;
  }
  if (is_smoke) {
    job.sizes = {settings.memory_size = "small"};
    job.budget_ms = 0;
  }
  const bool is_partial = *only || *kernels || *size || is_smoke;
  if (is_partial && !*simd) settings.simd.resize(1);

  if (*kernels) {
    for (const std::string& kernel : job.kernels) find_workload(kernel);
    compare("Chosen kernels", job.kernels, settings);
  } else if (!is_held_aside) {
    compare("Tuning kernels", names_of(workloads()), settings);
  }
  if (is_held_aside || !is_partial) {
    compare("Held-aside kernels", names_of(held_aside_workloads()), settings);
  }
  return 0;
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  try {
    return kc::benchmarks::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "compare_speed: %s\n", error.what());
    return 1;
  }
}
