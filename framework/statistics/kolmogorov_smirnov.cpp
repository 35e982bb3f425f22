#include <algorithm>
#include <cmath>
#include <optional>

#include "framework/core/fail.h"
#include "framework/core/float_environment.h"
#include "framework/core/parallel.h"
#include "framework/statistics/kolmogorov_tails.h"
#include "framework/statistics/largest_gap.h"
#include "framework/statistics/sample.h"
#include "framework/statistics/verdict.h"

namespace kc {
namespace {

/// The two ends from which shares are counted.
enum class End { low, high };

std::int64_t rank_from(End end, const Sample& sample, std::int64_t count) {
  return end == End::low ? count - 1 : sample.size() - count;
}

/// Whether the number behind `a` may have been at most that behind `b`.
bool may_precede(const Cell& a, const Cell& b, Rounding rounding) {
  // Cells that reach to their neighbours overlap, but the coarser one must hold the finer's value.
  if (rounding == Rounding::any)
    return a.value <= b.value || a.lower < b.value || a.value < b.upper;
  return a.value <= b.value || a.lower < b.upper;
}

Gap gap_from(End end, const Sample& sample, const Sample& reference, Rounding rounding) {
  // Common with a shared seed, and the search's worst case: there is no gap to rule others out.
  if (sample.has_same_elements(reference)) return {};
  const auto mass = [&](std::int64_t count, long double least, long double most) -> long double {
    const Cell cell = sample.cell(rank_from(end, sample, count), rounding);
    return Sample::first_not(std::llrint(least), std::llrint(most), [&](std::int64_t passed) {
      const Cell other = reference.cell(rank_from(end, reference, passed + 1), rounding);
      return end == End::low ? may_precede(other, cell, rounding)
                             : may_precede(cell, other, rounding);
    });
  };
  return largest_gap(sample.size(), reference.size(), mass);
}

long double checked_cdf(const Distribution& expected, long double x) {
  constexpr long double kSlack = 1e-5;  // For a cdf that is computed in float.
  if (std::isinf(x)) return x > 0 ? 1 : 0;
  const long double share = expected.cdf(x);
  if (!(share >= -kSlack && share <= 1 + kSlack)) {
    fail(
        "{} gives {:.6g} at {:.6g}; a cdf gives a probability from 0 to 1 for every number, "
        "outside its range too",
        expected.name, share, x);
  }
  return std::clamp(share, 0.0L, 1.0L);
}

Gap gap_from(End end, const Sample& sample, const Distribution& expected, Rounding rounding) {
  const auto mass = [&](std::int64_t count, long double least, long double most) {
    constexpr long double kSlack = 1e-4;
    const Cell cell = sample.cell(rank_from(end, sample, count), rounding);
    const long double share =
        end == End::low ? checked_cdf(expected, cell.upper) : 1 - checked_cdf(expected, cell.lower);
    if (share < least - kSlack || share > most + kSlack) {
      fail("{} falls near {:.6g}; pass the cumulative distribution, not the density", expected.name,
           cell.value);
    }
    return share;
  };
  return largest_gap(sample.size(), 1, mass);
}

double tail(double gap, const Sample& sample, const Sample& reference) {
  return two_sample_tail(gap, sample.size(), reference.size());
}

double tail(double gap, const Sample& sample, const Distribution& /*expected*/) {
  return one_sample_tail(gap, sample.size());
}

/// Why no element may have this value, or nothing.
std::string objection(const Sample& sample, std::int64_t rank, const Sample& reference) {
  const long double value = sample.value(rank);
  if (!std::isinf(value)) return {};
  const Cell extreme = reference.cell(value < 0 ? 0 : reference.size() - 1, Rounding::none);
  const Cell cell = sample.cell(rank, Rounding::nearest);
  const bool overflows_too = value < 0 ? may_precede(extreme, cell, Rounding::nearest)
                                       : may_precede(cell, extreme, Rounding::nearest);
  return overflows_too ? "" : "and the reference holds nothing like it";
}

std::string objection(const Sample& sample, std::int64_t rank, const Distribution& expected) {
  // Scaling a float to a range can round it just past the end.
  const Cell cell = sample.cell(rank, is_float(sample.dtype()) ? Rounding::any : Rounding::nearest);
  if ((cell.value < expected.lowest && cell.upper <= expected.lowest) ||
      (cell.value > expected.highest && cell.lower >= expected.highest)) {
    return fmt::format("outside the range of {}, [{}, {}]", expected.name,
                       static_cast<double>(expected.lowest), static_cast<double>(expected.highest));
  }
  if (std::isinf(cell.value) &&
      checked_cdf(expected, cell.lower) == checked_cdf(expected, cell.upper)) {
    return fmt::format("which has probability 0 under {}", expected.name);
  }
  return {};
}

std::string spread_text(std::string_view who, long double mean, long double stddev) {
  return fmt::format("{:9} mean {:.6g}, standard deviation {:.6g}", who, mean, stddev);
}

void add_spread(DistributionVerdict& verdict, std::string_view who, const Sample& sample) {
  const Moments moments = sample.moments();
  verdict.explanation.push_back(fmt::format(
      "{}, {} values from {} to {}", spread_text(who, moments.mean(), std::sqrt(moments.variance)),
      sample.size(), sample.text(0), sample.text(sample.size() - 1)));
}

void add_spread(DistributionVerdict& verdict, std::string_view who, const Distribution& expected) {
  if (std::isnan(expected.mean)) return;
  verdict.explanation.push_back(spread_text(who, expected.mean, expected.stddev));
}

/// The effective size, n or nm / (n + m), at which the critical gap (by the inequality of
/// Dvoretzky, Kiefer and Wolfowitz) and the shortfall together fit in the smallest difference.
double effective_size_needed(const DistributionOptions& options) {
  require_error_rates(options.false_alarm, options.power);
  require_probability("smallest_difference", options.smallest_difference);
  const double critical = std::sqrt(std::log(2 / options.false_alarm) / 2);
  return std::pow((critical + shortfall(options.power)) / options.smallest_difference, 2);
}

/// What the two tests share. `Expected` is a `Sample` or a `Distribution`.
template <class Expected>
DistributionVerdict judge(DistributionVerdict verdict, bool large_enough, const Sample& sample,
                          const Expected& expected, std::string_view expected_name,
                          Rounding rounding, const DistributionOptions& options) {
  constexpr bool kTwoSamples = std::is_same_v<Expected, Sample>;
  const auto undersized = [&] {
    return too_small_to_show(verdict, kTwoSamples, options.smallest_difference, options.power);
  };
  if (!sample.flaw().empty()) return conclude(verdict, Outcome::bad_value, sample.flaw());
  if (verdict.size == 0 || (kTwoSamples && verdict.reference_size == 0)) return undersized();

  const auto widest = [&](Rounding how) {
    const Gap low = gap_from(End::low, sample, expected, how);
    const Gap high = gap_from(End::high, sample, expected, how);
    return low.width >= high.width ? std::pair(End::low, low) : std::pair(End::high, high);
  };
  const auto [end, gap] = widest(options.any_rounding ? Rounding::any : rounding);
  verdict.statistic = static_cast<double>(gap.width);
  verdict.p_value = tail(verdict.statistic, sample, expected);
  const std::string figures = fmt::format("Kolmogorov-Smirnov D = {:.4g}, {}", verdict.statistic,
                                          p_value_text(verdict.p_value));
  std::string stray;
  for (const std::int64_t rank : {sample.size() - 1, std::int64_t{0}}) {
    const std::string why = objection(sample, rank, expected);
    if (!why.empty()) stray = fmt::format("{}, {}", sample.locate(rank), why);
  }

  if (verdict.p_value >= options.false_alarm) {
    if (!stray.empty()) return conclude(verdict, Outcome::bad_value, stray);
    if (!large_enough) return undersized();
    return conclude(verdict, Outcome::consistent,
                    fmt::format("the sample is consistent with {}: {}", expected_name, figures));
  }
  verdict.explanation.push_back(
      fmt::format("largest gap: {:.2f}% of the sample is at {} {}, where {:.2f}% is expected",
                  100 * (gap.expected_share + gap.width), end == End::low ? "most" : "least",
                  sample.text(rank_from(end, sample, gap.count)), 100 * gap.expected_share));
  add_spread(verdict, "sample:", sample);
  add_spread(verdict, "expected:", expected);
  if (!stray.empty()) {
    verdict.explanation.push_back(stray);
  } else if (is_float(sample.dtype()) && !options.any_rounding &&
             tail(static_cast<double>(widest(Rounding::any).second.width), sample, expected) >=
                 options.false_alarm) {
    verdict.explanation.push_back(
        fmt::format("rounding to {} could explain this; if the kernel is not meant to round to "
                    "nearest, pass .any_rounding = true",
                    to_string(sample.dtype())));
  }
  return conclude(verdict, Outcome::differs,
                  fmt::format("the sample differs from {}: {} (fails below {})", expected_name,
                              figures, options.false_alarm));
}

}  // namespace

DistributionVerdict compare_distributions(const AnyTensor& sample, const AnyTensor& reference,
                                          const DistributionOptions& options) {
  const DefaultFloatEnvironment environment;
  const double needed = effective_size_needed(options);
  constexpr std::int64_t kWorthAThread = 1 << 15;
  const bool are_large = std::min(sample.size(), reference.size()) >= kWorthAThread;
  std::array<std::optional<Sample>, 2> sorted;
  std::atomic<int> next = 0;
  share_work(are_large && core_count() > 1 ? 1 : 0, [&] {
    for (int side = next++; side < 2; side = next++)
      sorted[side].emplace(side == 0 ? sample : reference,
                           side == 0 ? "the sample" : "the reference");
  });
  const Sample& first = sorted[0].value();
  const Sample& second = sorted[1].value();
  const DistributionVerdict verdict{
      .size = first.size(), .reference_size = second.size(), .needed = whole_size(2 * needed)};
  if (!second.flaw().empty()) return conclude(verdict, Outcome::bad_value, second.flaw());

  const auto n = static_cast<double>(first.size());
  const auto m = static_cast<double>(second.size());
  // Samples of one type were rounded alike, which only makes ties.
  const bool alike =
      first.dtype() == second.dtype() || (is_integer(first.dtype()) && is_integer(second.dtype()));
  return judge(verdict, n * m >= needed * (n + m), first, second, "the reference",
               alike ? Rounding::none : Rounding::nearest, options);
}

DistributionVerdict compare_distributions(const AnyTensor& sample, const Distribution& expected,
                                          const DistributionOptions& options) {
  const DefaultFloatEnvironment environment;
  const std::int64_t needed = whole_size(effective_size_needed(options));
  const Sample sorted(sample, "the sample");
  return judge({.size = sorted.size(), .needed = needed}, sorted.size() >= needed, sorted, expected,
               expected.name, Rounding::nearest, options);
}

}  // namespace kc
