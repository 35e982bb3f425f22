#include <fmt/format.h>
#include <kernelcheck/compare.h>

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cmath>

#include "framework/compare/close.h"
#include "framework/compare/loops.h"
#include "framework/compare/patterns.h"
#include "framework/core/float_environment.h"
#include "framework/core/parallel.h"

namespace kc {
namespace {

/// After a doubtful element, the rest of this many are measured: more are likely to follow.
constexpr std::int64_t kScreened = 16 * Batch::kSize;

std::int64_t share_of(double share, std::int64_t count) {
  // 0.29 of 100 is 29, though the product falls just short.
  return static_cast<std::int64_t>(share * static_cast<double>(count) * (1 + 4 * DBL_EPSILON));
}

/// Sets the counts, unless it stops early at a sure failure.
bool passes(const Deviations& deviations, const Bound& bound, Comparison& comparison) {
  const double outliers = deviations.tolerance.outliers;
  const std::int64_t most = share_of(outliers, deviations.size());
  std::atomic<bool> has_failed = false;
  const auto count = [&](std::int64_t begin, std::int64_t end) {
    std::pair<std::int64_t, std::int64_t> counts;
    const auto measure = [&](Batch& batch) {
      counts.first += batch.compared;
      if (const std::int64_t beyond = bound.apply(batch); beyond > 0) {
        counts.second += beyond;
        const bool is_finite = loops().count_above({batch.error.data(), batch.count}, DBL_MAX) == 0;
        if (counts.second > most || !is_finite) has_failed = true;
      }
      return !has_failed;
    };
    while (begin < end && !has_failed) {
      const std::int64_t stop = std::min(begin + kScreened, end);
      const std::int64_t sure = bound.count_sure(begin, stop);
      counts.first += sure;
      deviations.for_each_batch(begin + sure, stop, measure);
      begin = stop;
    }
    return counts;
  };
  for (const auto& [compared, mismatches] : in_parallel(deviations.size(), Batch::kSize, count)) {
    comparison.compared += compared;
    comparison.mismatches += mismatches;
  }
  comparison.permitted = share_of(outliers, comparison.compared);
  return !has_failed && comparison.mismatches <= comparison.permitted;
}

/// The largest expected value, if all zeros would pass though the answer is not zero.
std::optional<double> answer_that_zeros_pass_for(const Deviations& deviations, const Bound& bound,
                                                 std::int64_t permitted) {
  const Precision& precision = deviations.precision;
  const Tolerance& tolerance = deviations.tolerance;
  // Below these, the answer is zero as far as the actual's type or any reference can tell.
  const double least = precision.epsilon == 0       ? 0.5
                       : tolerance.flush_subnormals ? precision.min_normal
                                                    : precision.least_step() / 2;
  constexpr double kNoise = 64 * DBL_EPSILON;

  std::int64_t rejected = 0;
  double largest = 0;
  Batch batch;
  Batch::Column magnitudes;
  for (std::int64_t first = 0; first < deviations.size(); first += Batch::kSize) {
    deviations.measure_zeros(first, batch);
    rejected += bound.apply(batch);
    if (rejected > permitted) return std::nullopt;
    bound.read_magnitudes(batch, magnitudes.data());
    for (std::size_t i = 0; i < batch.count; ++i) {
      const double size = batch.size[i];
      if (size > least && size > kNoise * magnitudes[i]) largest = std::max(largest, size);
    }
  }
  return largest > 0 ? std::optional(largest) : std::nullopt;
}

void check_looseness(const Deviations& deviations, const Bound& bound, Comparison& comparison) {
  const Tolerance& tolerance = deviations.tolerance;
  // Only in the narrow types can a whole answer be as small as the default's floor.
  const bool is_tight = bound.is_exact() || (bound.is_default() && !tolerance.magnitude &&
                                             deviations.precision.epsilon <= FLT_EPSILON);
  if (tolerance.zeros_may_pass || (is_tight && comparison.permitted == 0)) return;
  const auto answer = answer_that_zeros_pass_for(deviations, bound, comparison.permitted);
  if (!answer) return;
  comparison.is_too_loose = true;
  comparison.obstacle = fmt::format(
      "the values match, but the tolerance is so loose that all zeros would pass, though the "
      "answer is as large as {:.3g}"
      "\ntolerance: {}{}\nhint: tighten it or use other inputs. If the answer is meant to be lost "
      "in the tolerance, give .zeros_may_pass = true",
      *answer, bound.describe(),
      comparison.permitted > 0 ? fmt::format(", but for {} outliers", comparison.permitted) : "");
}

/// Whether an element fails. If none does, `comparison` is complete.
bool has_failing_elements(const Deviations& deviations, const Bound& bound,
                          Comparison& comparison) {
  if (!passes(deviations, bound, comparison)) return true;
  if (comparison.compared == 0 && deviations.size() > 0) {
    comparison.obstacle = kAllMaskedOut;
  } else {
    check_looseness(deviations, bound, comparison);
  }
  return false;
}

}  // namespace

Comparison compare(const Deviations& deviations) {
  Comparison comparison{
      .obstacle = shape_mismatch(deviations.actual.tensor(), deviations.expected.tensor())};
  if (!comparison.obstacle.empty()) return comparison;
  const DefaultFloatEnvironment environment;
  const Bound bound(deviations);
  if (!has_failing_elements(deviations, bound, comparison)) return comparison;

  const Rejects rejects(deviations, bound, comparison);
  comparison.permitted = share_of(deviations.tolerance.outliers, comparison.compared);
  comparison.tolerance = bound.describe();
  const auto place = place_pattern(rejects.flats, deviations.actual.tensor().shape(), comparison);
  const auto value = value_pattern(deviations, bound, rejects);
  if (place) comparison.patterns.push_back(*place);
  if (value) comparison.patterns.push_back(*value);
  comparison.hints = hints_for(deviations, bound, rejects, value.has_value());
  return comparison;
}

Comparison compare_close(const AnyTensor& actual, const AnyTensor& expected,
                         const Tolerance& tolerance) {
  return compare({Values(actual), Values(expected), tolerance});
}

bool is_close(const AnyTensor& actual, const AnyTensor& expected, const Tolerance& tolerance) {
  const Deviations deviations{Values(actual), Values(expected), tolerance};
  if (actual.shape() != expected.shape()) return false;
  const DefaultFloatEnvironment environment;
  Comparison comparison;
  return !has_failing_elements(deviations, Bound(deviations), comparison) && comparison.passed();
}

}  // namespace kc
