#include "backends/launch_limits.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "backends/arguments.h"

namespace kc {
namespace {

// Nearly every GPU allows this many, so all devices choose the same block.
constexpr std::int64_t kPreferredThreads = 256;
constexpr std::string_view kAxes = "xyz";

Dim3 with_rank(Dim3 extents, int rank) {
  extents.rank = rank;
  return extents;
}

bool fits(const Dim3& extents, const Dim3& limit) {
  return extents.x <= limit.x && extents.y <= limit.y && extents.z <= limit.z;
}

Dim3 grid_for(const Dim3& global, const Dim3& block) {
  return with_rank({global.x / block.x, global.y / block.y, global.z / block.z}, global.rank);
}

std::vector<std::int64_t> divisors(std::int64_t number, std::int64_t largest) {
  std::vector<std::int64_t> found;
  for (std::int64_t divisor = 1; divisor <= std::min(number, largest); ++divisor) {
    if (number % divisor == 0) found.push_back(divisor);
  }
  return found;
}

// Of the blocks that divide `global` and fit, the one with the most threads, then the widest.
std::optional<Dim3> largest_block(const Dim3& global, std::int64_t threads,
                                  const DeviceLimits& limits) {
  const auto along = [&](int axis) {
    return divisors(global[axis], std::min(threads, limits.block[axis]));
  };
  const auto merit = [](const Dim3& block) {
    return std::tuple(block.product(), block.x, block.y);
  };
  const auto ys = along(1);
  const auto zs = along(2);
  std::optional<Dim3> best;
  for (const std::int64_t x : along(0)) {
    for (const std::int64_t y : ys) {
      for (const std::int64_t z : zs) {
        const Dim3 block{x, y, z};
        if (block.product() > threads) break;
        if (!fits(grid_for(global, block), limits.grid)) continue;
        if (!best || merit(block) > merit(*best)) best = block;
      }
    }
  }
  return best;
}

class LaunchFitter {
 public:
  LaunchFitter(const Call& call, Invocation& invocation, const Signature& signature,
               const DeviceInfo& device)
      : call_(call),
        invocation_(invocation),
        launch_(invocation.launch),
        signature_(signature),
        device_(device),
        limits_(device.limits) {}

  void fit() {
    check_extents();
    if (launch_.any_block) choose_block();
    check_block();
    check_grid();
    check_offset();
    check_shared_memory();
    check_buffers();
  }

 private:
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw Error(fmt::format("{} ({}): {}", call_.kernel, invocation_.program.name(),
                            fmt::format(format, std::forward<Args>(args)...)));
  }

  std::string device() const { return fmt::format("{} ({})", device_.backend, device_.name); }

  void check_extents() const {
    std::int64_t threads = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (launch_.grid[axis] < 1 || launch_.block[axis] < 1) {
        fail(
            "the grid is {} and the block {}, but every extent must be at least 1; kc::cover "
            "gives an empty problem one block",
            to_string(launch_.grid), to_string(launch_.block));
      }
      if (__builtin_mul_overflow(threads, launch_.grid[axis], &threads) ||
          __builtin_mul_overflow(threads, launch_.block[axis], &threads)) {
        fail(
            "a grid of {} blocks of {} threads has more than 2^63 threads; look for an overflow "
            "where the launch is computed",
            to_string(launch_.grid), to_string(launch_.block));
      }
    }
  }

  void choose_block() {
    const Dim3 global = global_size(launch_);
    launch_.block = with_rank(block_for(global), global.rank);
    launch_.grid = grid_for(global, launch_.block);
    launch_.any_block = false;
  }

  Dim3 block_for(const Dim3& global) const {
    if (const auto& required = signature_.required_block) {
      if (global.x % required->x != 0 || global.y % required->y != 0 ||
          global.z % required->z != 0) {
        fail(
            "the kernel requires blocks of {}, which do not divide the global size {}; round it "
            "up, as kc::cover does",
            to_string(*required), to_string(global));
      }
      return *required;
    }
    const std::int64_t most = std::min(limits_.threads_per_block,
                                       signature_.max_threads.value_or(limits_.threads_per_block));
    for (const std::int64_t threads : {std::min(kPreferredThreads, most), most}) {
      if (const auto block = largest_block(global, threads, limits_)) return *block;
    }
    fail(
        "no block divides the global size {} into a grid that {} allows, at most {}; round it "
        "up, as kc::cover does",
        to_string(global), device(), to_string(limits_.grid));
  }

  void check_block() const {
    const Dim3& block = launch_.block;
    if (signature_.required_block && block != *signature_.required_block) {
      fail("the block is {}, but the kernel requires {}; launch it with that block",
           to_string(block), to_string(*signature_.required_block));
    }
    if (block.product() > limits_.threads_per_block) {
      fail("a block of {} has {} threads, but {} allows {}; use a smaller block and a larger grid",
           to_string(block), block.product(), device(), limits_.threads_per_block);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (block[axis] <= limits_.block[axis]) continue;
      fail("the block has {} threads along {}, but {} allows {}; move threads to another axis",
           block[axis], kAxes[axis], device(), limits_.block[axis]);
    }
    if (signature_.max_threads && block.product() > *signature_.max_threads) {
      fail(
          "a block of {} has {} threads, but on {} the kernel's launch bounds or its use of "
          "registers allow {}; use a smaller block",
          to_string(block), block.product(), device(), *signature_.max_threads);
    }
  }

  void check_grid() const {
    for (int axis = 0; axis < 3; ++axis) {
      if (launch_.grid[axis] <= limits_.grid[axis]) continue;
      fail(
          "the grid has {} blocks along {}, but {} allows {}; use larger blocks, or give each "
          "block more work",
          launch_.grid[axis], kAxes[axis], device(), limits_.grid[axis]);
    }
    const std::int64_t blocks = launch_.grid.product();
    const std::int64_t threads = blocks * launch_.block.product();
    if (blocks > limits_.blocks_per_launch) {
      fail("a grid of {} has {} blocks, but {} allows {} in one launch; test a smaller size",
           to_string(launch_.grid), blocks, device(), limits_.blocks_per_launch);
    }
    if (threads > limits_.threads_per_launch) {
      fail(
          "a grid of {} blocks of {} has {} threads, but {} allows {} in one launch; test a "
          "smaller size",
          to_string(launch_.grid), to_string(launch_.block), threads, device(),
          limits_.threads_per_launch);
    }
  }

  void check_offset() const {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t offset = launch_.global_offset.at(axis);
      if (offset == 0) continue;
      if (invocation_.program.language != Language::opencl_c) {
        fail("the launch has a global offset, which {} lacks; pass the offset as an argument",
             to_string(invocation_.program.language));
      }
      if (axis >= launch_.rank()) {
        fail(
            "the global offset along {0} is {1}, but the launch has no {0}; give it an extent of 1",
            kAxes[axis], offset);
      }
      const std::int64_t most = INT64_MAX - global_size(launch_)[axis];
      if (offset < 0 || offset > most) {
        fail("the global offset along {} is {}, but must be from 0 to {}", kAxes[axis], offset,
             most);
      }
    }
  }

  void check_shared_memory() const {
    const std::size_t fixed = signature_.static_shared_bytes;
    const std::size_t dynamic = lay_out_shared(invocation_).bytes;
    if (fixed <= limits_.shared_bytes && dynamic <= limits_.shared_bytes - fixed) return;
    fail(
        "a block needs {} bytes of shared memory for the kernel's own arrays and {} for {}, but "
        "{} allows {} in all; use smaller tiles",
        fixed, dynamic,
        invocation_.program.language == Language::opencl_c ? "kc::local" : "shared_bytes", device(),
        limits_.shared_bytes);
  }

  void check_buffers() const {
    for (const Region& region : invocation_.regions) {
      const std::size_t size = call_.buffers[region.buffer].contents->size();
      if (size <= limits_.buffer_bytes) continue;
      fail("the storage of {} takes {} bytes, but {} allows {} in one buffer; use a smaller tensor",
           region.name, size, device(), limits_.buffer_bytes);
    }
  }

  const Call& call_;
  const Invocation& invocation_;
  Launch& launch_;
  const Signature& signature_;
  const DeviceInfo& device_;
  const DeviceLimits& limits_;
};

}  // namespace

Dim3 global_size(const Launch& launch) {
  const auto along = [&](int axis) { return launch.grid[axis] * launch.block[axis]; };
  return with_rank({along(0), along(1), along(2)}, launch.rank());
}

void fit_launch(const Call& call, Invocation& invocation, const Signature& signature,
                const DeviceInfo& device) {
  LaunchFitter(call, invocation, signature, device).fit();
}

}  // namespace kc
