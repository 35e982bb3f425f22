#include "selftests/benchmarks/contenders.h"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <kernelcheck/execute.h>
#include <sched.h>

#include <sstream>

#include "backends/cpu/cpu_backend.h"
#include "framework/core/fail.h"

namespace kc::benchmarks {
namespace {

Words launcher_of(const std::string& contender, const std::string& simd) {
  if (contender == "oclgrind") return {"oclgrind", "--data-races", "--uninitialized"};
  if (contender == "one-core") return {"taskset", "--cpu-list", std::to_string(sched_getcpu())};
  if (contender != "pocl") return {};
  Words launcher{"OCL_ICD_VENDORS=pocl.icd"};
  // The first picks the built-in functions, and the second the target of the kernel's own code.
  if (simd == "avx2") {
    launcher.insert(launcher.end(), {"POCL_KERNELLIB_NAME=avx2", "POCL_LLVM_CPU_NAME=haswell"});
  }
  return launcher;
}

Device& open_device(const std::string& contender, const std::string& simd) {
  if (contender != "pocl" && contender != "oclgrind") {
    if (simd == "avx2") hwy::SetSupportedTargetsForTest(HWY_AVX2);
    if (contender != "full-checks") return find_device({"cpu"});
    static const std::unique_ptr<Device> unscreened = cpu::open_without_screen();
    return *unscreened;
  }
  Device& device = find_device({"opencl"});
  const char* mark = contender == "oclgrind" ? "Oclgrind" : simd == "avx2" ? "haswell" : "";
  if (device.info().name.find(mark) == std::string::npos) {
    fail("{} ran on {}, whose name lacks \"{}\"", contender, device.info().name, mark);
  }
  return device;
}

std::istringstream ask_child(const std::string& contender, const std::string& simd,
                             const Job& job) {
  return std::istringstream(
      run_child(launcher_of(contender, simd),
                {"--child=" + contender, "--simd=" + simd, fmt::format("--ms={}", job.budget_ms),
                 fmt::format("--kernels={}", fmt::join(job.kernels, ",")),
                 fmt::format("--size={}", fmt::join(job.sizes, ","))}));
}

Problem make_problem(const std::string& kernel, const std::string& size) {
  const Workload& workload = find_workload(kernel);
  return workload.make(extent_of(workload, size));
}

}  // namespace

const Workload& find_workload(const std::string& name) {
  for (const std::span<const Workload> set : {workloads(), held_aside_workloads()}) {
    for (const Workload& workload : set) {
      if (workload.name == name) return workload;
    }
  }
  fail("there is no kernel \"{}\"; choose from {}", name, fmt::join(names_of(workloads()), ", "));
}

int extent_of(const Workload& workload, const std::string& size) {
  return size == "small" ? workload.small : size == "large" ? workload.large : workload.huge;
}

Words simd_levels() {
  Words levels;
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) levels.emplace_back("avx512");
  if ((hwy::SupportedTargets() & HWY_AVX2) != 0) levels.emplace_back("avx2");
  return levels.empty() ? Words{"native"} : levels;
}

Column time_here(const std::string& contender, const std::string& simd, const Job& job) {
  Device& device = open_device(contender, simd);
  const RunOptions options{.analyzes_memory = contender == "analysis"};
  Column column;
  for (const std::string& kernel : job.kernels) {
    for (const std::string& size : job.sizes) {
      column.push_back(measure_times(device, make_problem(kernel, size), options, job.budget_ms));
    }
  }
  return column;
}

Column time_in_child(const std::string& contender, const std::string& simd, const Job& job) {
  std::istringstream report = ask_child(contender, simd, job);
  Column column;
  for (Times each; report >> each.kernel_ms >> each.execute_ms >> each.digest;) {
    column.push_back(each);
  }
  return column;
}

Footprint footprint_in_child(const std::string& kernel, const std::string& size) {
  Footprint footprint;
  ask_child("memory", simd_levels().front(), {{kernel}, {size}}) >> footprint.buffers_mb >>
      footprint.peak_mb;
  return footprint;
}

void serve_parent(const std::string& contender, const std::string& simd, const Job& job) {
  std::string report;
  if (contender == "memory") {
    const Footprint footprint = measure_footprint(open_device(contender, simd),
                                                  make_problem(job.kernels.at(0), job.sizes.at(0)));
    report = fmt::format("{} {}", footprint.buffers_mb, footprint.peak_mb);
  } else {
    for (const Times& each : time_here(contender, simd, job)) {
      report += fmt::format("{} {} {}\n", each.kernel_ms, each.execute_ms, each.digest);
    }
  }
  report_to_parent(report);
}

}  // namespace kc::benchmarks
