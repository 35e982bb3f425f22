#include <algorithm>
#include <cmath>

#include "framework/core/fail.h"
#include "framework/core/float_environment.h"
#include "framework/statistics/sample.h"
#include "framework/statistics/tails.h"
#include "framework/statistics/verdict.h"

namespace kc {
namespace {

/// A smaller sample can miss a hundredth of the distribution altogether, and with it the spread.
constexpr std::int64_t kFewest = 500;

/// What is known of one mean. A given value has size 0.
struct Estimate {
  Moments moments;
  std::int64_t size = 0;

  long double squared_error() const { return size == 0 ? 0 : moments.variance / size; }

  /// By how much the variance of `draws` elements may be off, at `z` of its standard errors.
  long double variance_factor(long double draws, double z) const {
    return 1 + z * std::sqrt((moments.kurtosis - 1) / draws);
  }

  std::string text(std::string_view who) const {
    const auto mean = static_cast<double>(moments.mean());
    if (size == 0) return fmt::format("{:9} mean {}", who, mean);
    return fmt::format("{:9} mean {:.9g}, standard deviation {:.6g}, {} values", who, mean,
                       std::sqrt(moments.variance), size);
  }
};

/// Welch and Satterthwaite's, which for one sample is its size less one.
double degrees_of_freedom(const Estimate& a, const Estimate& b) {
  const long double total = a.squared_error() + b.squared_error();
  if (total == 0) return static_cast<double>(a.size - 1);
  const auto term = [&](const Estimate& side) {
    return std::pow(side.squared_error() / total, 2) / (side.size - 1);
  };
  return static_cast<double>(1 / (term(a) + term(b)));
}

/// How many standard errors the margin must span: some to show equivalence, and the rest so that
/// the right mean seldom strays too far for that.
double errors_in_margin(double degrees, const MeanOptions& options) {
  return student_critical(1 - options.power, degrees) +
         student_critical(options.false_alarm / 2, degrees);
}

/// The spread is an estimate, and will be again in the next sample. This allows for both errors,
/// so that a test which takes the advice is not then found too small by chance.
std::int64_t size_for_means(const Estimate& a, const Estimate& b, const MeanOptions& options) {
  const double z = normal_critical(options.false_alarm);
  const long double per_variance =
      std::pow(errors_in_margin(kFewest - 1, options) / options.margin, 2.0L);
  const long double plain =
      std::max<long double>(kFewest, per_variance * (a.moments.variance + b.moments.variance));
  const auto cautious_variance = [&](const Estimate& side) {
    if (side.size == 0) return 0.0L;
    return side.moments.variance * side.variance_factor(side.size, z) *
           side.variance_factor(plain, z);
  };
  return std::max(kFewest,
                  whole_size(per_variance * (cautious_variance(a) + cautious_variance(b))));
}

void require_valid(const MeanOptions& options) {
  require_error_rates(options.false_alarm, options.power);
  if (!std::isfinite(options.margin) || options.margin <= 0) {
    fail(".margin is {}; give the least error in the mean that matters, such as {{.margin = 0.01}}",
         options.margin);
  }
}

std::string flaw_of(const Sample& sample) {
  if (!sample.flaw().empty() || sample.size() == 0) return sample.flaw();
  for (const std::int64_t rank : {std::int64_t{0}, sample.size() - 1}) {
    if (std::isinf(sample.value(rank))) return sample.locate(rank) + ", so it has no mean";
  }
  return {};
}

/// `reference` is null where the mean is to be `value`.
DistributionVerdict judge_means(const Sample& sample, const Sample* reference, long double value,
                                const MeanOptions& options) {
  DistributionVerdict verdict{.size = sample.size(),
                              .reference_size = reference ? reference->size() : 0,
                              .needed = kFewest};
  std::string flaw = flaw_of(sample);
  if (flaw.empty() && reference) flaw = flaw_of(*reference);
  if (!flaw.empty()) return conclude(verdict, Outcome::bad_value, flaw);
  const std::int64_t fewest =
      reference ? std::min(sample.size(), reference->size()) : sample.size();
  if (fewest < 2) return too_small(verdict, reference != nullptr, "estimate a spread");

  const Estimate a{sample.moments(), sample.size()};
  const Estimate b{reference ? reference->moments() : Moments{.median = value},
                   verdict.reference_size};
  const long double difference = (a.moments.median - b.moments.median) +
                                 (a.moments.mean_less_median - b.moments.mean_less_median);
  const long double error = std::sqrt(a.squared_error() + b.squared_error());
  const long double room = options.margin - std::abs(difference);
  const double degrees = degrees_of_freedom(a, b);
  verdict.statistic = static_cast<double>(difference);
  verdict.degrees_of_freedom = degrees;
  verdict.p_value =
      error == 0 ? (room > 0 ? 0 : 1) : student_tail(static_cast<double>(room / error), degrees);
  verdict.needed = size_for_means(a, b, options);
  verdict.explanation = {
      fmt::format(
          "difference {:.4g}, standard error {:.3g}; equivalence has {} (passes below {:.3g})",
          difference, error, p_value_text(verdict.p_value), 1 - options.power),
      a.text("sample:"), b.text("expected:")};

  const std::string within = fmt::format("within {} of the expected one", options.margin);
  const double largest_error = options.margin / errors_in_margin(degrees, options);
  const bool large_enough = fewest >= kFewest && error <= largest_error;
  if (large_enough && verdict.p_value < 1 - options.power) {
    return conclude(verdict, Outcome::consistent, "the mean is " + within);
  }
  // Without any spread, a few elements say nothing of how far off the mean may be.
  const bool surely_outside =
      error > 0 && -room > error * student_critical(options.false_alarm / 2, degrees);
  if (large_enough || surely_outside) {
    return conclude(
        verdict, Outcome::differs,
        (room > 0 ? "the mean is off, and not shown to be " : "the mean is not ") + within);
  }
  verdict.explanation.front() =
      fewest < kFewest
          ? fmt::format("fewer than {} values do not show the spread reliably; draw more", kFewest)
          : fmt::format(
                "the standard error is {:.3g}, and above {:.3g} the right mean would fail "
                "too often; draw more, or widen .margin",
                error, largest_error);
  return too_small(verdict, reference != nullptr, "show that the mean is " + within);
}

}  // namespace

DistributionVerdict compare_means(const AnyTensor& sample, long double expected,
                                  const MeanOptions& options) {
  const DefaultFloatEnvironment environment;
  require_valid(options);
  if (!std::isfinite(expected)) fail("the expected mean is {}; it must be finite", expected);
  return judge_means(Sample(sample, "the sample"), nullptr, expected, options);
}

DistributionVerdict compare_means(const AnyTensor& sample, const AnyTensor& reference,
                                  const MeanOptions& options) {
  const DefaultFloatEnvironment environment;
  require_valid(options);
  const Sample second(reference, "the reference");
  return judge_means(Sample(sample, "the sample"), &second, 0, options);
}

}  // namespace kc
