// What it costs to run a driver in a worker process. See docs/performance.md.

#include <fmt/core.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>
#include <kernelcheck/kernel.h>

#include <algorithm>

#include "backends/worker/remote_device.h"
#include "selftests/benchmarks/table.h"
#include "selftests/benchmarks/timer.h"

namespace kc::benchmarks {
namespace {

const Backend& driver() { return *std::ranges::find(backends(), "opencl", &Backend::name); }

Call copy_of(int size) {
  auto y = empty<int>({size});
  return Kernel("copy", "../worker/kernels.cl")(nd_range(size, 64), in(zeros<int>({size})), out(y));
}

double launch_ms(const Timer& timer, Device& device, const Call& call) {
  execute(device, call);
  return timer.ms([&] { return execute(device, call).success(); });
}

void time_launches(const Timer& timer) {
  const auto own = driver().open();
  const auto remote = worker::open_devices(driver());
  print_heading("Launch in a worker", "In process");
  for (const int size : {256, 1 << 16, 1 << 20, timer.is_smoke ? 64 : 1 << 24}) {
    const Call call = copy_of(size);
    const double direct = launch_ms(timer, *own.front(), call);
    const double through = launch_ms(timer, *remote.front(), call);
    const bool is_small = size <= 1 << 16;
    print_row(fmt::format("copying {} x i32", size), through, direct,
              is_small ? Target{.at_most_times = 1.5, .or_more_ms = 0.05} : Target{});
  }
}

void time_starts(const Timer& timer) {
  const Backend nothing{"nothing", [] { return std::vector<std::unique_ptr<Device>>(); }};
  fmt::print("\nstarting and ending a worker with no driver: {:.2f} ms\n",
             timer.ms([&] { return worker::open_devices(nothing).empty(); }));
  const Call call = copy_of(256);
  fmt::print("with the driver, and one launch: {:.1f} ms\n", timer.ms([&] {
    return execute(*worker::open_devices(driver()).front(), call).success();
  }));
}

}  // namespace
}  // namespace kc::benchmarks

int main(int argc, char** argv) {
  using namespace kc::benchmarks;
  return run_benchmark(argc, argv, [](const Timer& timer) {
    try {
      time_launches(timer);
      time_starts(timer);
    } catch (const kc::Unavailable& absent) {
      fmt::print("skipped: {}\n", absent.what());
    }
  });
}
