#pragma once

#include <kernelcheck/call.h>

#include "backends/cpu/checks/bit_set.h"
#include "backends/cpu/machine/memory.h"
#include "framework/core/byte_ranges.h"

namespace kc::cpu {

/// The granules of one global array that some blocks have accessed. An unused set takes no memory.
struct Touched {
  BitSet read;
  BitSet written;
  BitSet updated;  ///< By atomics, or read by strong loads.

  /// Takes in what other blocks did. False if the two may race.
  bool merge(Touched other);
};

/// What a launch may and must do with one global array, by granule.
class BufferRules {
 public:
  /// For one of the code's own variables.
  BufferRules(std::size_t size, std::uint32_t narrowest_write);
  BufferRules(const Call& call, const Invocation& invocation, std::size_t buffer,
              std::uint32_t narrowest_write);

  /// A granule has `1 << shift` bytes. Each write fills those that it touches.
  int shift() const { return shift_; }
  std::size_t granules() const { return (size_ >> shift_) + 1; }
  bool is_all_defined() const { return !defined_; }
  /// At the start, unless all are.
  const BitSet& defined() const { return defined_; }
  bool has_outputs() const { return !outputs_.empty(); }
  /// Whether a launch that keeps the rules reads none of its contents, and overwrites them all.
  bool needs_no_contents() const { return needs_no_contents_; }

  /// For all that the launch touched.
  bool are_kept(const Touched& touched) const;
  ByteRanges undefined_after(const Touched& touched) const;

 private:
  BitSet whole_granules_of(const ByteRanges& ranges) const;

  std::size_t size_;
  int shift_;
  bool needs_no_contents_ = false;
  BitSet defined_;
  BitSet writable_;  ///< Unset when all of it is, or its array is read-only.
  std::vector<const Region*> outputs_;
};

}  // namespace kc::cpu
