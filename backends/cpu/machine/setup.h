#pragma once

#include <kernelcheck/launch.h>
#include <kernelcheck/options.h>
#include <kernelcheck/storage.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "backends/cpu/machine/lanes.h"

namespace kc::cpu {

/// What a launch gives the machine.
struct Setup {
  struct Buffer {
    std::shared_ptr<const Storage> contents;
    bool is_written = false;  ///< If not, it is copied only when a kernel stores to it anyway.
  };
  /// A variable of the code that a buffer stands for.
  struct Binding {
    std::string symbol;
    std::size_t buffer;
  };

  Launch launch;
  RunOptions options;
  std::vector<std::byte> parameters;
  /// They take the global slots after the code's own variables.
  std::vector<Buffer> buffers;
  std::vector<Binding> bindings;
  /// The code's own shared variables, then any others.
  std::vector<std::size_t> shared_sizes;
  /// The timeout counts from this long before `started`.
  double seconds_spent = 0;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

  std::size_t warps_per_block() const {
    return (launch.block.product() + kWarpSize - 1) / kWarpSize;
  }
};

}  // namespace kc::cpu
