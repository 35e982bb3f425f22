#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "backends/cpu/checks/zeroed_array.h"

namespace kc::cpu {

/// Numbers below a size. Ranges are from `begin` to before `end`.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(std::size_t size) : count_(size / 64 + 2), words_(count_) {}

  explicit operator bool() const { return static_cast<bool>(words_); }

  bool contains(std::size_t number) const { return (words_[number / 64] >> number % 64 & 1) != 0; }
  /// Returns whether it is new.
  bool insert(std::size_t number) {
    const bool is_new = !contains(number);
    word_of(number) |= std::uint64_t{1} << number % 64;
    return is_new;
  }

  struct Insertion {
    bool has_new;
    bool has_old;
  };
  Insertion insert(std::size_t begin, std::size_t end) {
    std::uint64_t added = 0;
    std::uint64_t kept = 0;
    for_each_word(begin, end, [&](std::uint64_t& word, std::uint64_t bits) {
      added |= bits & ~word;
      kept |= bits & word;
      word |= bits;
    });
    return {added != 0, kept != 0};
  }
  bool contains(std::size_t begin, std::size_t end) const {
    std::uint64_t missing = 0;
    for_each_word(begin, end,
                  [&](std::uint64_t word, std::uint64_t bits) { missing |= bits & ~word; });
    return missing == 0;
  }
  bool intersects(std::size_t begin, std::size_t end) const {
    std::uint64_t found = 0;
    for_each_word(begin, end,
                  [&](std::uint64_t word, std::uint64_t bits) { found |= bits & word; });
    return found != 0;
  }

  /// In these two, bit `i` stands for `first + i`.
  std::uint32_t bits_at(std::size_t first) const {
    const std::uint64_t* const words = &words_[first / 64];
    return static_cast<std::uint32_t>(words[0] >> first % 64 | words[1] << 1 << (63 - first % 64));
  }
  void insert_bits(std::size_t first, std::uint32_t bits) {
    std::uint64_t* const words = &words_[first / 64];
    words[0] |= std::uint64_t{bits} << first % 64;
    words[1] |= std::uint64_t{bits} >> 1 >> (63 - first % 64);
  }

  // In the rest, the sets have one size.

  std::optional<std::size_t> first_shared_with(const BitSet& other) const {
    for (std::size_t at = 0; at < count_; ++at) {
      const std::uint64_t both = words_[at] & other.words_[at];
      if (both != 0) return 64 * at + std::countr_zero(both);
    }
    return std::nullopt;
  }
  bool is_within(const BitSet& other) const {
    std::uint64_t outside = 0;
    for (std::size_t at = 0; at < count_; ++at) outside |= words_[at] & ~other.words_[at];
    return outside == 0;
  }
  void insert(const BitSet& other) {
    for (std::size_t at = 0, count = count_; at < count; ++at) words_[at] |= other.words_[at];
  }

 protected:
  std::uint64_t& word_of(std::size_t number) { return words_[number / 64]; }

 private:
  template <class Visit>
  void for_each_word(std::size_t begin, std::size_t end, Visit visit) const {
    if (begin >= end) return;
    constexpr std::uint64_t kAll = ~std::uint64_t{0};
    std::uint64_t* word = &words_[begin / 64];
    std::uint64_t* const last = &words_[(end - 1) / 64];
    const std::uint64_t head = kAll << begin % 64;
    const std::uint64_t tail = kAll >> (63 - (end - 1) % 64);
    if (word == last) return visit(*word, head & tail);
    visit(*word, head);
    while (++word != last) visit(*word, kAll);
    visit(*last, tail);
  }

  std::size_t count_ = 0;  ///< With a spare word, for `bits_at`.
  ZeroedArray<std::uint64_t> words_;
};

}  // namespace kc::cpu
