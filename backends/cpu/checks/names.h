#pragma once

#include <kernelcheck/call.h>

#include <string>
#include <vector>

#include "backends/cpu/machine/machine.h"

namespace kc::cpu {

/// Says in the user's terms what the machine knows by number.
class Names {
 public:
  Names(const Machine& machine, const Invocation& invocation)
      : machine_(machine), invocation_(invocation) {}

  const Invocation& invocation() const { return invocation_; }
  /// The first for OpenCL C, and the second for the rest.
  std::string_view by_language(std::string_view opencl, std::string_view cuda) const {
    return invocation_.program.language == Language::opencl_c ? opencl : cuda;
  }

  /// Such as "reduce.cu:14".
  std::string place(std::uint32_t site) const;
  /// Each site's own line, and then the lines that they were inlined at.
  std::vector<Location> locations(const std::vector<std::uint32_t>& sites) const;

  std::string block(std::uint64_t number) const;
  std::string thread(int index) const;
  /// Such as "thread (3,0,0) of block (1,0,0)".
  std::string thread(std::uint64_t block_number, int index) const;
  std::string thread(const Warp& warp, int lane) const {
    return thread(warp.block->number, warp.thread(lane));
  }
  /// Such as "lanes 0-15, 20".
  static std::string lanes(LaneMask mask);

  /// Which of the call's buffers it is, if it is one.
  std::optional<std::size_t> buffer_of(const Array& array) const;
  struct Element {
    const Region* region;
    std::int64_t flat;
  };
  /// The element that holds the byte at `offset`, if a region includes it.
  std::optional<Element> locate(const Array& array, std::int64_t offset) const;
  /// Such as "y" or "shared tile".
  std::string array(const Array& array) const;
  /// Such as "y[250]". `offset` is in bytes, and may be outside the array. Where the array's
  /// element type is not known, `op` is taken to access one.
  std::string element(const Array& array, std::int64_t offset, const Op& op) const;
  /// Such as "y has 250 elements".
  std::string extent(const Array& array, const Op& op) const;
  /// Such as "c[3, 5]".
  static std::string element(const Region& region, std::int64_t flat);

 private:
  const Argument* local_argument(const Array& array) const;
  const Region* first_region(const Array& array) const;
  /// Of the arguments that share a buffer, the one that `op` most likely goes through.
  const Region* region_for(const Array& array, const Op& op) const;
  std::int64_t element_size(const Array& array, const Op& op) const;

  const Machine& machine_;
  const Invocation& invocation_;
};

/// "reads", "writes" or "atomically updates".
std::string_view verb_of(const Op& op);

}  // namespace kc::cpu
