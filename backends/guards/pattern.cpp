#include "backends/guards/pattern.h"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "framework/core/parts.h"

namespace kc::guards {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);

/// Over eight bytes: the bits that are always set, and those that vary.
struct Bits {
  std::uint64_t set;
  std::uint64_t varied;
  std::uint64_t quiet = 0;  ///< Those of `set` that make a NaN quiet.
};

// Arithmetic gives NaNs whose payload is all zeros or all ones, so those are left out where the
// type has others. An integer's top byte is from 0x90 to 0xBF.
Bits bits_of(DType dtype) {
  switch (dtype) {
    case e4m3:
      return {0x7F7F7F7F7F7F7F7F, 0x8080808080808080};
    case e5m2:
      return {0x7D7D7D7D7D7D7D7D, 0x8080808080808080};
    case f16:
      return {0x7F00'7F00'7F00'7F00, 0x807F'807F'807F'807F, 0x0200'0200'0200'0200};
    case bf16:
      return {0x7FE0'7FE0'7FE0'7FE0, 0x800F'800F'800F'800F, 0x0040'0040'0040'0040};
    case f32:
    case c64:
      return {0x7FE00000'7FE00000, 0x800FFFFF'800FFFFF, 0x00400000'00400000};
    case f64:
    case c128:
      return {0x7FFC000000000000, 0x8001FFFFFFFFFFFF, 0x0008000000000000};
    case i16:
    case u16:
      return {0x9000'9000'9000'9000, 0x2FFF'2FFF'2FFF'2FFF};
    case i32:
    case u32:
      return {0x90000000'90000000, 0x2FFFFFFF'2FFFFFFF};
    case i64:
    case u64:
      return {0x9000000000000000, 0x2FFFFFFFFFFFFFFF};
    default:
      return {0x9090909090909090, 0x2F2F2F2F2F2F2F2F};
  }
}

std::uint64_t scrambled(std::uint64_t value) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  value *= kOdd;
  value = (value ^ value >> 32) * kOdd;
  return value ^ value >> 32;
}

/// Outputs mostly have no equal unit and inputs no other, so whole stretches are ruled on at once.
template <class Unit>
ByteRanges equal_in(const std::byte* a, const std::byte* b, std::size_t at, std::size_t end) {
  constexpr std::size_t kStretch = 128 * sizeof(Unit);
  const auto is_equal = [&](std::size_t place) {
    Unit one;
    Unit other;
    std::memcpy(&one, a + place, sizeof one);
    std::memcpy(&other, b + place, sizeof other);
    return one == other;
  };
  ByteRanges equal;
  const auto add = [&](std::size_t begin, std::size_t size) {
    if (equal.empty() || equal.back().end != begin) equal.push_back({begin, begin});
    equal.back().end += size;
  };
  while (at < end) {
    const std::size_t stop = std::min(at + kStretch, end);
    Unit count = 0;
    for (std::size_t place = at; place < stop; place += sizeof(Unit))
      count += is_equal(place) ? 1 : 0;
    if (count * sizeof(Unit) == stop - at) {
      add(at, stop - at);
    } else if (count > 0) {
      for (; at < stop; at += sizeof(Unit)) {
        if (is_equal(at)) add(at, sizeof(Unit));
      }
    }
    at = stop;
  }
  return equal;
}

void fill_range(std::byte* data, std::size_t at, std::size_t end, Bits bits, std::uint64_t salt) {
  const auto word_at = [&](std::size_t place) {
    return bits.set | (scrambled(((salt + 1) << 32) + place / kWord) & bits.varied);
  };
  const auto byte_at = [&](std::size_t place) {
    return static_cast<std::byte>(word_at(place) >> (place % kWord * 8));
  };
  for (; at < end && at % kWord != 0; ++at) data[at] = byte_at(at);
  for (; at + kWord <= end; at += kWord) {
    const std::uint64_t word = word_at(at);
    std::memcpy(data + at, &word, kWord);
  }
  for (; at < end; ++at) data[at] = byte_at(at);
}

}  // namespace

std::size_t unit_of(const ElementType& type) {
  return type.dtype == structure ? 1 : is_complex(type.dtype) ? type.size / 2 : type.size;
}

void fill_with_pattern(Storage& storage, const ByteRanges& ranges, DType dtype, Nans nans,
                       std::uint64_t salt) {
  Bits bits = bits_of(dtype);
  if (nans == Nans::signalling) bits.set &= ~bits.quiet;
  for (const ByteRange& range : ranges) {
    for_each_part_of_bytes(range.end - range.begin, [&](std::size_t begin, std::size_t end) {
      fill_range(storage.data(), range.begin + begin, range.begin + end, bits, salt);
    });
  }
}

void change_pattern(Storage& storage, const ByteRanges& ranges, std::size_t unit, int round) {
  for (const auto& [begin, end] : ranges) {
    for (std::size_t at = begin; at < end; at += unit) {
      storage.data()[at + unit - 1] ^= std::byte{0x80};
      storage.data()[at] ^= static_cast<std::byte>(round);
    }
  }
}

ByteRanges equal_units(const Storage& a, const Storage& b, const ByteRanges& ranges,
                       std::size_t unit) {
  const auto find = unit == 8   ? equal_in<std::uint64_t>
                    : unit == 4 ? equal_in<std::uint32_t>
                    : unit == 2 ? equal_in<std::uint16_t>
                                : equal_in<std::uint8_t>;
  ByteRanges equal;
  for (const ByteRange& range : ranges) {
    const std::size_t first = (range.begin + unit - 1) / unit * unit;
    const std::size_t size = std::max(range.end / unit * unit, first) - first;
    const auto search = [&](std::size_t begin, std::size_t end) {
      return find(a.data(), b.data(), first + begin, first + end);
    };
    for (const ByteRanges& part : in_parallel_by_bytes(size, search)) {
      equal.insert(equal.end(), part.begin(), part.end());
    }
  }
  return merged(std::move(equal));
}

void copy_ranges(Storage& to, const Storage& from, const ByteRanges& ranges) {
  for (const auto& [begin, end] : ranges) {
    copy_bytes(to.data() + begin, from.data() + begin, end - begin);
  }
}

ByteRanges unite(const ByteRanges& a, const ByteRanges& b) {
  ByteRanges both;
  std::ranges::merge(a, b, std::back_inserter(both), {}, &ByteRange::begin, &ByteRange::begin);
  return merged(std::move(both));
}

ByteRanges intersect(const ByteRanges& a, const ByteRanges& b) {
  return subtract(a, subtract(a, b));
}

}  // namespace kc::guards
