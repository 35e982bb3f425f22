#include <algorithm>
#include <array>
#include <bit>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

constexpr Bits kNotFound = 0xFFFFFFFF;

Bits bit(Bits value, Bits position) { return value >> position & 1; }

// The result whose bit i is `bit_at(i)`.
template <class Function>
Bits bit_by_bit(const Query& q, Function bit_at) {
  Bits result = 0;
  for (int i = 0; i < q.type('d').bits; ++i) result |= static_cast<Bits>(bit_at(Bits(i))) << i;
  return result;
}

Bits top_of(const Query& q) { return q.type('a').bits - 1; }

Bits clamped_or_wrapped(const Query& q, char name) {
  return q.has("clamp") ? std::min<Bits>(q.bits(name), 32) : q.bits(name) % 32;
}

Expected shl(const Query& q) { return q.bits('b') > top_of(q) ? 0 : q.bits('a') << q.bits('b'); }
Expected shr(const Query& q) { return q.integer('a') >> std::min(q.bits('b'), top_of(q) + 1); }

Expected shf(const Query& q) {
  const Bits both = q.bits('b') << 32 | q.bits('a');
  const Bits count = clamped_or_wrapped(q, 'c');
  return q.has("l") ? both << count >> 32 : both >> count;
}

Expected clz(const Query& q) { return top_of(q) + 1 - std::bit_width(q.bits('a')); }

Expected brev(const Query& q) {
  return bit_by_bit(q, [&](Bits i) { return bit(q.bits('a'), top_of(q) - i); });
}

Expected bfind(const Query& q) {
  const Int value = q.integer('a');
  const Bits width = std::bit_width(static_cast<Bits>(value < 0 ? ~value : value));
  if (width == 0) return kNotFound;
  return q.has("shiftamt") ? top_of(q) - (width - 1) : width - 1;
}

Expected fns(const Query& q) {
  const Bits mask = q.bits('a');
  Int position = q.integer('b');
  Int left = q.integer('c');
  if (left == 0) return bit(mask, q.bits('b')) != 0 ? position : kNotFound;
  for (const int step = left > 0 ? 1 : -1; position >= 0 && position < 32; position += step) {
    if (bit(mask, static_cast<Bits>(position)) != 0) left -= step;
    if (left == 0) return position;
  }
  return kNotFound;
}

Expected bfe(const Query& q) {
  const Bits value = q.bits('a');
  const Bits start = q.bits('b') % 256;
  const Bits length = q.bits('c') % 256;
  const Bits top = top_of(q);
  const Bits fill =
      q.type('a').is_signed && length != 0 ? bit(value, std::min(start + length - 1, top)) : 0;
  return bit_by_bit(
      q, [&](Bits i) { return i < length && start + i <= top ? bit(value, start + i) : fill; });
}

Expected bfi(const Query& q) {
  const Bits start = q.bits('c') % 256;
  const Bits end = start + q.bits('e') % 256;
  return bit_by_bit(q, [&](Bits i) {
    return i >= start && i < end ? bit(q.bits('a'), i - start) : bit(q.bits('b'), i);
  });
}

Expected szext(const Query& q) {
  const auto width = static_cast<int>(clamped_or_wrapped(q, 'b'));
  return width == 0 ? 0 : Type{width, q.type('a').is_signed}.integer(q.bits('a'));
}

Expected bmsk(const Query& q) {
  return low_bits(static_cast<int>(clamped_or_wrapped(q, 'b'))) << clamped_or_wrapped(q, 'a');
}

Expected prmt(const Query& q) {
  // For each value of the selector's low two bits, the selector that the mode stands for.
  constexpr std::pair<const char*, std::array<Bits, 4>> kModes[] = {
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
  };
  Bits selector = q.bits('c');
  for (const auto& [mode, selectors] : kModes) {
    if (q.has(mode)) selector = selectors[q.bits('c') % 4];
  }
  const Bits both = q.bits('b') << 32 | q.bits('a');
  return bit_by_bit(q, [&](Bits i) {
    const Bits choice = selector >> (i / 8 * 4);
    return bit(both, choice % 8 * 8 + (bit(choice, 3) != 0 ? 7 : i % 8));
  });
}

void add_lop3(Table& table, Bits truth_table) {
  const auto oracle = [truth_table](const Query& q) -> Expected {
    const Bits a = q.bits('a');
    const Bits b = q.bits('b');
    const Bits c = q.bits('c');
    const Bits d = bit_by_bit(
        q, [&](Bits i) { return bit(truth_table, 4 * bit(a, i) + 2 * bit(b, i) + bit(c, i)); });
    if (q.result == 'd') return d;
    return q.has("or") ? d != 0 || q.bits('e') != 0 : d != 0 && q.bits('e') != 0;
  };
  const std::string sources = ", a, b, c, " + std::to_string(truth_table);
  table.add(
      {{"lop3.b32", "d a b c", oracle, 80, "$op d" + sources + ";"},
       {"lop3.<or|and>.b32", "d p:pred a b c e:pred", oracle, 80, "$op d|p" + sources + ", e;"}});
}

// The result holds the input's bits, cut into other pieces.
Expected repack(const Query& q) {
  const int from = q.type('a').bits;
  const int first = q.element * q.type('d').bits;
  return bit_by_bit(q, [&](Bits i) {
    const int position = first + static_cast<int>(i);
    return bit(q.of_lane('a', q.lane, position / from), position % from);
  });
}

}  // namespace

void add_bits(Table& table) {
  table.add({
      {"and.<pred|b16|b32|b64>", "d a b", [](const Query& q) { return q.bits('a') & q.bits('b'); }},
      {"or.<pred|b16|b32|b64>", "d a b", [](const Query& q) { return q.bits('a') | q.bits('b'); }},
      {"xor.<pred|b16|b32|b64>", "d a b", [](const Query& q) { return q.bits('a') ^ q.bits('b'); }},
      {"not.<pred|b16|b32|b64>", "d a", [](const Query& q) { return ~q.bits('a'); }},
      {"cnot.<bits>", "d a", [](const Query& q) { return q.bits('a') == 0; }},
      {"shl.<bits>", "d a b:u32~count", shl},
      {"shr.<bits>", "d a b:u32~count", shr},
      {"shr.<int>", "d a b:u32~count", shr},
      {"shf.<l|r>.<clamp|wrap>.b32", "d a b c~count", shf},
      {"popc.<b32|b64>", "d:u32 a", [](const Query& q) { return std::popcount(q.bits('a')); }},
      {"clz.<b32|b64>", "d:u32 a", clz},
      {"brev.<b32|b64>", "d a", brev},
      {"bfind<|.shiftamt>.<u32|s32|u64|s64>", "d:u32 a", bfind},
      {"fns.b32", "d a b~lane c:s32~offset", fns},
      {"bfe.<u32|s32|u64|s64>", "d a b:u32~count c:u32~count", bfe},
      {"bfi.<b32|b64>", "d a b c:u32~count e:u32~count", bfi},
      {"szext.<clamp|wrap>.<u32|s32>", "d a b:u32~count", szext},
      {"bmsk.<clamp|wrap>.b32", "d a~count b~count", bmsk},
      {"prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16>", "d a b c", prmt},
      {"mov.<any>", "d a", repack},
      {"mov.pred", "d a", repack},
      {"mov.b32", "d a:b16*2", repack},
      {"mov.b32", "d:b16*2 a", repack},
      {"mov.b64", "d a:b16*4", repack},
      {"mov.b64", "d:b16*4 a", repack},
      {"mov.b64", "d a:b32*2", repack},
      {"mov.b64", "d:b32*2 a", repack},
      {"mov.b16", "d a", [](const Query& q) { return q.bits('a') >> 8 | q.bits('a') << 8; }, 80,
       ".reg .b8 i, j; $op {i, j}, a; $op d, {j, i};"},
      {"mov.b32", "d a", [](const Query& q) { return q.bits('a') >> 8 | q.bits('a') << 24; }, 80,
       ".reg .b8 i, j, k, l; $op {i, j, k, l}, a; $op d, {j, k, l, i};"},
  });
  for (const Bits truth_table : {0, 1, 2, 4, 8, 16, 32, 64, 128, 0x96, 0xCA, 0xE8, 0xFF}) {
    add_lop3(table, truth_table);
  }
}

}  // namespace kc::isa
