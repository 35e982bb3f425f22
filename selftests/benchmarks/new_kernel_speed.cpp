// Times a process that takes a kernel from source to verdict with empty caches, on cpu and with
// plain OpenCL on PoCL. docs/performance.md has the method.

#include <kernelcheck/compare.h>
#include <kernelcheck/execute.h>

#include <cstdlib>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/core/fail.h"
#include "selftests/benchmarks/plain_opencl.h"
#include "selftests/benchmarks/table.h"
#include "selftests/benchmarks/timer.h"
#include "selftests/benchmarks/workloads.h"

namespace kc::benchmarks {
namespace {

AnyTensor output_on_cpu(const Call& call) {
  const Result result = execute(find_device({"cpu"}), call);
  if (!result.success()) fail("{} has a finding", call.kernel);
  return result.outputs.at(0).tensor;
}

AnyTensor output_on_pocl(const Call& call) {
  const Invocation& invocation = call.alternatives.at(0);
  const Program& program = invocation.program;
  std::string options;
  for (const auto& [name, value] : program.options.defines)
    options += fmt::format(" -D{}={}", name, value);
  PlainOpenCl plain(read_file(program.files.at(0).path).value_or(""), program.entry, options);

  std::vector<cl::Buffer> buffers;
  buffers.reserve(call.buffers.size());
  for (const Buffer& buffer : call.buffers)
    buffers.push_back(plain.buffer_of(buffer.contents->data(), buffer.contents->size()));
  for (cl_uint index = 0; const Argument& argument : invocation.arguments) {
    if (argument.kind == Argument::Kind::pointer) {
      plain.kernel.setArg(index++,
                          buffers[invocation.regions[argument.relocations[0].region].buffer]);
    } else {
      plain.kernel.setArg(index++, argument.bytes.size(), argument.bytes.data());
    }
  }
  const Dim3& grid = invocation.launch.grid;
  const Dim3& block = invocation.launch.block;
  plain.queue.enqueueNDRangeKernel(
      plain.kernel, cl::NullRange,
      cl::NDRange(grid.x * block.x, grid.y * block.y, grid.z * block.z),
      cl::NDRange(block.x, block.y, block.z));

  const Region& region = *std::ranges::find_if(invocation.regions, is_output, &Region::direction);
  const AnyTensor output = AnyTensor::zeros(region.type, region.layout.shape);
  plain.queue.enqueueReadBuffer(buffers[region.buffer], CL_TRUE, 0, output.storage->size(),
                                output.data());
  return output;
}

void be_child(std::string_view contender, std::string_view name, int size) {
  const Problem problem = std::ranges::find(workloads(), name, &Workload::name)->make(size);
  const AnyTensor output = (contender == "cpu" ? output_on_cpu : output_on_pocl)(problem.call);
  if (!is_close(output, problem.expected)) fail("{} is wrong on {}", name, contender);
}

double child_ms(const Timer& timer, const std::string& contender, const Workload& workload,
                int size) {
  return timer.ms([&] {
    const ScratchFolder folder;
    for (const char* cache : {"KC_CACHE", "POCL_CACHE_DIR"})
      setenv(cache, (folder.path() / cache).c_str(), 1);
    const ProcessResult child =
        run_process({"/proc/self/exe", "--child", contender, "--kernel", std::string(workload.name),
                     "--size", std::to_string(size)},
                    folder.path());
    if (!child.succeeded) fail("{}", child.output);
    return true;
  });
}

void time_kernels(const Timer& timer) {
  unsetenv("KC_PRECOMPILED");
  print_heading("New kernel on `cpu`", "Plain OpenCL on PoCL");
  const auto row = [&](const Workload& workload, int size) {
    const double ms = child_ms(timer, "cpu", workload, size);
    print_row(fmt::format("{}, {}", workload.name, size), ms,
              child_ms(timer, "pocl", workload, size), {.times_faster = 2});
  };
  for (const Workload& workload : workloads()) {
    // PoCL cannot compile the same source as `cpu` does.
    if (workload.make(workload.small).stand_in) continue;
    row(workload, workload.small);
    if (timer.is_smoke) return;
  }
  for (const Workload& workload : workloads().first(3)) row(workload, workload.large);
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [&](const Timer& timer) {
    const std::string_view contender = option(argc, argv, "--child");
    if (contender.empty()) return time_kernels(timer);
    be_child(contender, option(argc, argv, "--kernel"),
             std::stoi(std::string(option(argc, argv, "--size"))));
  });
}
