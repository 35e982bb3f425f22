#pragma once

#include <cstdint>

/// An mbarrier is a word of shared memory that atomics update, so the race check needs no rules
/// for it. From the bottom, it holds the pending count, the expected count and the phase's parity.
namespace kc::cpu::mbarrier {

inline constexpr int kCountBits = 20;
inline constexpr int kPhaseBit = 63;
inline constexpr std::uint64_t kCountMask = (1 << kCountBits) - 1;

/// `change` holds how many arrive, and in the place of the expected count how many drop out.
constexpr std::uint64_t arrive(std::uint64_t word, std::uint64_t change) {
  word -= change;
  if ((word & kCountMask) != 0) return word;
  return (word | (word >> kCountBits & kCountMask)) ^ std::uint64_t{1} << kPhaseBit;
}

}  // namespace kc::cpu::mbarrier
