#include "framework/compare/rejects.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "framework/compare/loops.h"
#include "framework/core/elements.h"
#include "framework/core/parallel.h"

namespace kc {
namespace {

constexpr std::size_t kShown = 5;
constexpr std::int64_t kSampled = 256;

/// The histogram's upper edges. One more bin takes the errors that are not finite.
constexpr std::array kEdges{0.0, 1.0, 10.0, 100.0, 1e4, DBL_MAX};

struct Miss {
  double ratio;
  std::int64_t flat;
  double error;
  double allowed;
};

void keep_worst(std::vector<Miss>& worst, const Miss& miss) {
  worst.insert(std::ranges::upper_bound(worst, miss.ratio, std::greater{}, &Miss::ratio), miss);
  if (worst.size() > kShown) worst.pop_back();
}

struct Tally {
  std::int64_t compared = 0;
  std::int64_t mismatches = 0;
  std::array<std::int64_t, kEdges.size()> above{};
  std::vector<Miss> worst;

  void add(const Tally& other) {
    compared += other.compared;
    mismatches += other.mismatches;
    for (std::size_t edge = 0; edge < above.size(); ++edge) above[edge] += other.above[edge];
    for (const Miss& miss : other.worst) keep_worst(worst, miss);
  }
};

// Where nothing is allowed, errors are measured in steps of the type instead.
void count_steps(const Precision& precision, const Batch& batch, double* steps) {
  for (std::size_t i = 0; i < batch.count; ++i) {
    const double error = batch.error[i];
    const bool is_plain = precision.epsilon == 0 || error == 0 || std::isinf(error);
    steps[i] = is_plain
                   ? error
                   : std::max(precision.steps_between(batch.actual[i], batch.expected[i]), DBL_MIN);
  }
}

Tally tally_of(const Deviations& deviations, const Bound& bound, std::int64_t begin,
               std::int64_t end, IndexSet& flats) {
  Tally tally;
  Batch::Column column;
  const auto mildest = [&] { return tally.worst.size() < kShown ? 0 : tally.worst.back().ratio; };
  Loops::Limits limits{};  // The edges, and then the mildest of the worst so far.
  static_assert(limits.size() == kEdges.size() + 1);
  std::ranges::copy(kEdges, limits.begin());
  deviations.for_each_batch(begin, end, [&](Batch& batch) {
    const std::int64_t mismatches = bound.apply(batch);
    const std::span ratios(column.data(), batch.count);
    if (bound.is_exact()) {
      count_steps(deviations.precision, batch, ratios.data());
    } else {
      loops().divide(batch, ratios.data());
    }
    tally.compared += batch.compared;
    limits.back() = mildest();
    const Loops::Counts above = loops().count_above_each(ratios, limits);
    for (std::size_t edge = 0; edge < kEdges.size(); ++edge) tally.above[edge] += above[edge];
    if (mismatches == 0) return true;
    tally.mismatches += mismatches;
    loops().mark(batch, &flats.words[batch.first / 64]);
    if (above.back() == 0) return true;
    for (std::size_t i = 0; i < batch.count; ++i) {
      if (ratios[i] <= mildest() || batch.error[i] <= batch.allowed[i]) continue;
      keep_worst(tally.worst, {ratios[i], batch.first + static_cast<std::int64_t>(i),
                               batch.error[i], batch.allowed[i]});
    }
    return true;
  });
  return tally;
}

std::vector<Comparison::Bin> histogram_of(const Tally& tally) {
  std::vector<Comparison::Bin> bins{{"0", tally.compared - tally.above[0]}};
  for (std::size_t edge = 1; edge < kEdges.size(); ++edge) {
    bins.push_back({kEdges[edge] == DBL_MAX ? fmt::format("over {:g}", kEdges[edge - 1])
                                            : fmt::format("up to {:g}", kEdges[edge]),
                    tally.above[edge - 1] - tally.above[edge]});
  }
  bins.push_back({"no measure", tally.above.back()});
  std::erase_if(bins, [](const Comparison::Bin& bin) { return bin.count == 0; });
  return bins;
}

std::string describe_value(const Values& values, std::int64_t flat, bool with_bits) {
  if (values.is_unset(flat)) return "unset";
  std::string text = element_text(values.tensor(), flat);
  if (!with_bits) return text;
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.bytes(flat));
  return fmt::format("{} (0x{:02x})", text,
                     fmt::join(std::reverse_iterator(bytes + values.tensor().type.size),
                               std::reverse_iterator(bytes), ""));
}

// The stride is prime to the sizes of warps and tiles, so as not to see one lane only.
std::vector<std::int64_t> sample_of(const IndexSet& flats, std::int64_t count) {
  const std::int64_t stride = count / kSampled | 1;
  std::vector<std::int64_t> sample;
  std::int64_t skip = 0;
  for (std::size_t at = 0; at < flats.words.size(); ++at) {
    std::uint64_t rest = flats.words[at];
    while (rest != 0 && skip < std::popcount(rest)) {
      for (; skip > 0; --skip) rest &= rest - 1;
      sample.push_back(static_cast<std::int64_t>(64 * at) + std::countr_zero(rest));
      skip = stride;
    }
    if (rest != 0) skip -= std::popcount(rest);
  }
  return sample;
}

}  // namespace

std::complex<double> number_at(const Values& values, std::int64_t flat) {
  std::complex<double> number;
  values.read(flat, std::span(&number, 1));
  return number;
}

Rejects::Rejects(const Deviations& deviations, const Bound& bound, Comparison& comparison)
    : flats(deviations.size()) {
  Tally tally;
  const auto work = [&](std::int64_t begin, std::int64_t end) {
    return tally_of(deviations, bound, begin, end, flats);
  };
  for (const Tally& part : in_parallel(deviations.size(), Batch::kSize, work)) tally.add(part);

  comparison.compared = tally.compared;
  comparison.mismatches = tally.mismatches;
  for (const Miss& miss : tally.worst) {
    const bool with_bits = deviations.is_bitwise && std::isinf(miss.error);
    comparison.worst.push_back({deviations.actual.tensor().layout.index_of(miss.flat),
                                describe_value(deviations.actual, miss.flat, with_bits),
                                describe_value(deviations.expected, miss.flat, with_bits),
                                miss.error, miss.allowed});
  }
  comparison.histogram = histogram_of(tally);
  comparison.histogram_unit = !bound.is_exact()                   ? "|error| / allowed"
                              : deviations.precision.epsilon == 0 ? "|error|"
                                                                  : "|error| in ULP";
  for (const std::int64_t flat : sample_of(flats, tally.mismatches)) {
    sample.push_back(
        {flat, number_at(deviations.actual, flat), number_at(deviations.expected, flat)});
  }
}

}  // namespace kc
