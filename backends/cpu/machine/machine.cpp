#include "backends/cpu/machine/machine.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <algorithm>

namespace kc::cpu {
namespace {

constexpr std::size_t kMaxResidentBytes = std::size_t{2} << 30;
constexpr std::size_t kMaxPrintedBytes = 1 << 20;  // CUDA's default for its own buffer.

constexpr std::size_t kBlocksPerMultiprocessor = 32;
constexpr std::size_t kWarpsPerMultiprocessor = 64;

}  // namespace

Machine::Machine(const Code& code, const Setup& setup, DeviceMemory& memory)
    : code_(code),
      setup_(setup),
      memory_(memory),
      schedule_(setup.options.seed, setup.launch.grid.product(), warps_per_block()) {
  const std::size_t footprint = Block::footprint(code, setup);
  if (footprint > kMaxResidentBytes) {
    throw Error(
        fmt::format("one block needs {} MiB of registers and local memory, above the "
                    "limit of {} MiB; use a smaller block",
                    footprint >> 20, kMaxResidentBytes >> 20));
  }
  max_resident_ =
      std::min(kMaxResidentBytes / std::max<std::size_t>(footprint, 1),
               kMultiprocessors *
                   std::min(kBlocksPerMultiprocessor, kWarpsPerMultiprocessor / warps_per_block()));
}

Machine::~Machine() = default;

void Machine::notify_branch(Warp& warp, const Op& op, bool diverges) {
  if (!op.info->is_branch) return;
  for (Observer* observer : branch_observers_) observer->on_branch(warp, op, diverges);
}

void Machine::print(std::string_view text) {
  if (printed_.size() > kMaxPrintedBytes) return;
  printed_ += text;
  if (printed_.size() > kMaxPrintedBytes) printed_ += "\n(further output is left out)\n";
}

}  // namespace kc::cpu
