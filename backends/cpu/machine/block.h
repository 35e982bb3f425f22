#pragma once

#include <kernelcheck/storage.h>

#include <array>
#include <span>
#include <vector>

#include "backends/cpu/machine/code.h"
#include "backends/cpu/machine/memory.h"
#include "backends/cpu/machine/setup.h"
#include "backends/cpu/machine/warp.h"

namespace kc::cpu {

inline constexpr std::uint32_t kBarrierCount = 16;

struct Barrier {
  LaneMask arrived = 0;  ///< Warps.
  LaneMask waiting = 0;  ///< Those among them that did more than arrive.
  bool has_voters = false;
  int arrivals = 0;
  int expected = 0;  ///< How many warps complete it.
};

/// The registers and memory that one block needs. Later blocks of the grid reuse them.
struct Block {
  Block(Machine& machine, std::size_t seat_number);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// The bytes of host memory that each one takes.
  static std::size_t footprint(const Code& code, const Setup& setup);

  /// Becomes the `block_number`th block of the grid, with all threads at the kernel's entry.
  void start(std::uint64_t block_number);

  /// Null when `address` is in no array's slot.
  Array* find_array(Space space, std::uint64_t address) const {
    const std::span<Array> candidates = arrays[static_cast<int>(space)];
    const std::uint64_t index = index_at(space, address);
    return index < candidates.size() ? &candidates[index] : nullptr;
  }

  std::array<std::span<Array>, kSpaceCount> arrays;  ///< By space, then by slot.
  std::size_t seat;          ///< Which of the machine's blocks this is; observers keep state by it.
  std::uint64_t number = 0;  ///< In the grid, x fastest.
  std::vector<Warp> warps;
  LaneMask live_warps = 0;
  std::array<Barrier, kBarrierCount> barriers;

 private:
  Storage storage_;
  std::vector<Array> shared_;
  std::vector<Array> local_;
  std::vector<Code::PresetRegister> block_indices_;
};

}  // namespace kc::cpu
