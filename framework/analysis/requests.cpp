#include "framework/analysis/requests.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

namespace kc::analysis {
namespace {

constexpr std::uint32_t kLanes = kMemoryArchitecture.lanes;
constexpr std::uint32_t kSector = kMemoryArchitecture.sector_bytes;
constexpr std::uint32_t kBanks = kMemoryArchitecture.banks;
constexpr std::uint32_t kWord = kMemoryArchitecture.bank_bytes;

constexpr std::uint64_t sectors_for(std::uint64_t bytes) { return (bytes + kSector - 1) / kSector; }

/// How many different `offset / unit` the lanes have. Sorting them would take five times as long.
std::uint64_t count_distinct(const WarpRequest& request, std::uint32_t unit) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const int shift = std::countr_zero(unit);
  // Where the lanes ascend, as they mostly do, only neighbours can be equal.
  std::uint64_t rises = 1;
  std::uint64_t previous = request.offsets[std::countr_zero(request.lanes)] >> shift;
  std::uint32_t unseen = request.lanes;
  for (; unseen != 0; unseen &= unseen - 1) {
    const std::uint64_t key = request.offsets[std::countr_zero(unseen)] >> shift;
    if (key < previous) break;
    rises += key != std::exchange(previous, key) ? 1 : 0;
  }
  if (unseen == 0) return rises;

  std::array<std::uint8_t, 1024> owners{};  // A hash table of lanes, plus one.
  std::uint64_t count = 0;
  for (std::uint32_t rest = request.lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const std::uint64_t key = request.offsets[lane] >> shift;
    std::size_t slot = key * kGoldenRatio >> 54;
    while (owners[slot] != 0 && request.offsets[owners[slot] - 1] >> shift != key)
      slot = (slot + 1) % owners.size();
    count += owners[slot] == 0 ? 1 : 0;
    owners[slot] = static_cast<std::uint8_t>(lane + 1);
  }
  return count;
}

/// Whether each lane has the address of lane `lane ^ distance`, where that takes part.
bool pairs_share_addresses(const WarpRequest& request, std::uint32_t distance) {
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (request.has_lane(lane) && request.has_lane(lane ^ distance) &&
        request.offsets[lane] != request.offsets[lane ^ distance])
      return false;
  }
  return true;
}

/// The most different words that `lanes` need from one bank. An aligned access of several words
/// overlaps another in all its banks or in none, so its first word stands for it.
std::uint32_t busiest_bank(const WarpRequest& request, std::uint32_t lanes) {
  // A bit for each row of banks, as far as a word has bits. Nothing here branches on an address.
  std::array<std::uint64_t, kBanks> rows{};
  std::array<std::uint8_t, kBanks> counts{};
  std::uint64_t spread = 0;
  const std::uint64_t first = request.offsets[std::countr_zero(lanes)];
  for (std::uint32_t rest = lanes; rest != 0; rest &= rest - 1) {
    const std::uint64_t offset = request.offsets[std::countr_zero(rest)];
    const std::size_t bank = offset / kWord % kBanks;
    const std::uint64_t row = std::uint64_t{1} << offset / kWord / kBanks % 64;
    counts[bank] += (rows[bank] & row) == 0 ? 1 : 0;
    rows[bank] |= row;
    spread |= offset ^ first;
  }
  if (spread < std::uint64_t{64} * kBanks * kWord) return std::ranges::max(counts);

  counts = {};
  std::array<std::array<std::uint64_t, kLanes>, kBanks> words;  // Up to `counts`.
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t word = request.offsets[std::countr_zero(lanes)] / kWord;
    const std::size_t bank = word % kBanks;
    std::size_t known = 0;
    while (known < counts[bank] && words[bank][known] != word) ++known;
    if (known == counts[bank]) words[bank][counts[bank]++] = word;
  }
  return std::ranges::max(counts);
}

/// The distance from lane to lane that more than half of the neighbours have.
std::optional<std::int64_t> usual_step(const WarpRequest& request) {
  std::array<std::int64_t, kLanes> steps;  // Up to `count`.
  std::size_t count = 0;
  std::uint64_t previous = request.offsets[std::countr_zero(request.lanes)];
  for (std::uint32_t rest = request.lanes & (request.lanes - 1); rest != 0; rest &= rest - 1) {
    const std::uint64_t offset = request.offsets[std::countr_zero(rest)];
    steps[count++] = static_cast<std::int64_t>(offset - std::exchange(previous, offset));
  }
  // A majority fills one of the pairs, or else has the odd one out at the end.
  const std::span all(steps.data(), count);
  for (std::size_t i = 0; i < count; i += 2) {
    if (i + 1 < count && all[i] != all[i + 1]) continue;
    if (std::cmp_greater(2 * std::ranges::count(all, all[i]), count)) return all[i];
  }
  return std::nullopt;
}

bool has_no_gaps(const WarpRequest& request) {
  // A bit for each element that is within a warp's width of the first lane's.
  const int shift = std::countr_zero(request.size);
  const std::uint64_t first = request.offsets[std::countr_zero(request.lanes)] >> shift;
  std::uint64_t elements = 0;
  for (std::uint32_t rest = request.lanes; rest != 0; rest &= rest - 1) {
    const std::uint64_t place = (request.offsets[std::countr_zero(rest)] >> shift) - first + kLanes;
    if (place >= std::uint64_t{2} * kLanes) return false;
    elements |= std::uint64_t{1} << place;
  }
  return std::has_single_bit((elements >> std::countr_zero(elements)) + 1);
}

}  // namespace

GlobalCounts global_cost(const WarpRequest& request) {
  // Accesses are aligned to their size, so none crosses a sector or partly overlaps another.
  const std::uint64_t sectors = count_distinct(request, kSector);
  const bool are_all_apart = std::cmp_equal(sectors, std::popcount(request.lanes));
  const std::uint64_t useful_bytes =
      (are_all_apart ? sectors : count_distinct(request, request.size)) * request.size;
  return {1, sectors, sectors_for(useful_bytes), useful_bytes};
}

SharedCounts shared_cost(const WarpRequest& request, MemoryOperation operation) {
  // A wavefront moves one word for each lane, so wider accesses go by half or quarter warps.
  std::uint32_t group = kLanes * kWord / std::max(request.size, kWord);
  if (group < kLanes && operation == MemoryOperation::load &&
      (pairs_share_addresses(request, 1) || pairs_share_addresses(request, 2))) {
    group *= 2;
  }
  SharedCounts cost{.requests = 1};
  for (std::uint32_t first = 0; first < kLanes; first += group) {
    const std::uint32_t lanes = request.lanes & (UINT32_MAX >> (kLanes - group) << first);
    if (lanes == 0) continue;
    const std::uint32_t wavefronts = busiest_bank(request, lanes);
    cost.wavefronts += wavefronts;
    cost.bank_conflicts += wavefronts - 1;
  }
  return cost;
}

std::uint64_t sectors_if_aligned(const WarpRequest& request) {
  std::array<std::uint64_t, kLanes> offsets{};
  std::size_t count = 0;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (request.has_lane(lane)) offsets[count++] = request.offsets[lane];
  }
  std::ranges::sort(std::span(offsets).first(count));
  std::uint64_t sectors = 0;
  for (std::size_t first = 0, last = 0; last < count; ++last) {
    if (last + 1 < count && offsets[last + 1] - offsets[last] <= request.size) continue;
    sectors += sectors_for(offsets[last] + request.size - offsets[first]);
    first = last + 1;
  }
  return sectors;
}

AccessPattern pattern_of(const WarpRequest& request, MemorySpace space) {
  using Kind = AccessPattern::Kind;
  if ((request.lanes & (request.lanes - 1)) == 0) return {Kind::one_lane};
  const std::optional<std::int64_t> step = usual_step(request);
  if (step == 0) return {Kind::broadcast};
  const std::int64_t size = request.size;
  const bool is_one_stretch = has_no_gaps(request);
  if (!is_one_stretch && !step) return {Kind::scattered};
  if (!is_one_stretch && std::abs(*step) != size) return {Kind::strided, *step / size};
  if (space == MemorySpace::global &&
      count_distinct(request, kSector) > sectors_if_aligned(request)) {
    return {Kind::misaligned};
  }
  return {is_one_stretch ? Kind::contiguous : Kind::rows};
}

}  // namespace kc::analysis
