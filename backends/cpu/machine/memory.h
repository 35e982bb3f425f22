#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/machine/lanes.h"
#include "backends/cpu/machine/op.h"

namespace kc::cpu {

/// One buffer or variable, as a block sees it.
struct Array {
  std::byte* data = nullptr;
  std::uint64_t size = 0;           ///< What one thread may address.
  std::uint64_t address = 0;        ///< Within its space.
  std::uint32_t thread_stride = 0;  ///< Between the threads' copies of a local array; else 0.
  std::uint32_t index = 0;          ///< Among the arrays of its space.
  Space space = Space::global;
  bool is_writable = false;
  /// No observer needs to see its plain loads. Never set for a local array.
  bool has_quiet_loads = false;
  std::uint8_t slack = 0;  ///< How far past its end the host may read.
};

/// Gives `bytes` the next slot of `space`, read-only.
inline Array& append_array(std::vector<Array>& arrays, Space space, std::span<std::byte> bytes) {
  return arrays.emplace_back(Array{.data = bytes.data(),
                                   .size = bytes.size(),
                                   .address = address_of(space, arrays.size()),
                                   .index = static_cast<std::uint32_t>(arrays.size()),
                                   .space = space});
}

/// What some lanes of a warp access in one array. It is in bounds and aligned.
struct Access {
  enum class Pattern : std::uint8_t {
    contiguous,  ///< Lane `i` is at `start + i * size`, and that is in bounds for all 32.
    uniform,     ///< Every lane is at `start`.
    scattered,
  };

  const Op* op;
  Array* array;
  LaneMask lanes;
  Pattern pattern;
  std::uint32_t size;
  /// Lane `i` is at byte `base + offsets[i]` of the array's data. The offsets of the other lanes
  /// are safe to read from.
  std::uint64_t base;
  std::uint32_t start;
  /// Of a store: lane `i` writes `size` bytes from `values + i * size`.
  const std::byte* values;
  PerLane<std::uint32_t> offsets;

  std::uint64_t offset_of(int lane) const { return base + offsets[lane]; }
};

/// An access that was not carried out. Such a load gives zero.
struct StrayAccess {
  const Op* op;
  LaneMask lanes;
  /// The rest is about the first of the lanes.
  Space space;
  std::uint64_t address;
  const Array* array;  ///< The one whose slot the address is in; null if there is none.
};

}  // namespace kc::cpu
