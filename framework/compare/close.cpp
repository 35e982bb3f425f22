#include <fmt/format.h>
#include <kernelcheck/compare.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "framework/compare/bound.h"
#include "framework/compare/deviations.h"
#include "framework/core/elements.h"

namespace kc {
namespace {

constexpr std::size_t kShown = 5;

std::string shape_mismatch(const Shape& actual, const Shape& expected) {
  return fmt::format("the shape is {}, but {} was expected{}", to_string(actual),
                     to_string(expected),
                     actual.size() == expected.size() ? "; reshape or transpose one side" : "");
}

std::string describe(const Values& values, std::int64_t flat) {
  return values.is_unset(flat) ? "unset" : element_text(values.tensor(), flat);
}

/// Gathers the elements that a bound rejects.
class Rejects {
 public:
  Rejects(const Deviations& deviations, const Bound& bound)
      : deviations_(deviations), bound_(bound) {
    deviations.for_each([&](const Deviation& deviation) {
      if (bound.needed(deviation) > bound.atol) add(deviation);
    });
  }

  std::int64_t count() const { return count_; }

  std::vector<Mismatch> worst() const {
    std::vector<Mismatch> mismatches;
    mismatches.reserve(worst_.size());
    for (const Deviation& each : worst_) {
      mismatches.push_back({deviations_.actual.tensor().layout.index_of(each.flat),
                            describe(deviations_.actual, each.flat),
                            describe(deviations_.expected, each.flat), each.error, allowed(each)});
    }
    return mismatches;
  }

  std::vector<std::string> hints(const Tolerance& tolerance) const {
    const DType actual = deviations_.actual.dtype();
    const DType expected = deviations_.expected.dtype();
    std::vector<std::string> hints;
    if (any_unset_)
      hints.emplace_back("an unset element comes from kc::empty, and was never written");
    if (bound_.follows_median && default_rtol(expected) > bound_.rtol) {
      hints.push_back(fmt::format("the expected values are {}, which is too coarse to judge {}",
                                  to_string(expected), to_string(actual)));
    }
    if (bound_.follows_median && bound_.atol == Bound::of(tolerance, actual).atol &&
        std::isfinite(worst_.front().error)) {
      hints.emplace_back(
          "the median |expected| is about zero, so no error is allowed near zero; give rtol and "
          "atol if terms cancel");
    }
    if (!is_integer(actual) && tolerance.rtol > 0 && !tolerance.atol) {
      hints.emplace_back("rtol alone allows no error near zero; give atol as well if terms cancel");
    }
    return hints;
  }

 private:
  double allowed(const Deviation& deviation) const {
    return bound_.atol + bound_.relative(deviation);
  }

  // Where nothing is allowed, every ratio is infinite, and the error itself decides.
  std::pair<double, double> severity(const Deviation& deviation) const {
    return {deviation.error / allowed(deviation), deviation.error};
  }

  void add(const Deviation& deviation) {
    ++count_;
    if (std::isinf(deviation.error) && !any_unset_) {
      any_unset_ = deviations_.actual.is_unset(deviation.flat) ||
                   deviations_.expected.is_unset(deviation.flat);
    }
    const auto own = severity(deviation);
    if (worst_.size() == kShown) {
      if (own <= severity(worst_.back())) return;
      worst_.pop_back();
    }
    const auto milder = [&](const Deviation& other) { return severity(other) < own; };
    worst_.insert(std::ranges::find_if(worst_, milder), deviation);
  }

  const Deviations& deviations_;
  const Bound& bound_;
  std::int64_t count_ = 0;
  std::vector<Deviation> worst_;
  bool any_unset_ = false;
};

}  // namespace

Comparison compare_close(const AnyTensor& actual, const AnyTensor& expected,
                         const Tolerance& tolerance) {
  const Deviations deviations{Values(actual), Values(expected), tolerance.equal_nan};
  Bound bound = Bound::of(tolerance, actual.type.dtype);
  if (actual.shape() != expected.shape()) {
    return {.obstacle = shape_mismatch(actual.shape(), expected.shape())};
  }

  Comparison comparison;
  double needed = 0;
  deviations.for_each_batch([&](std::span<const Deviation> batch) {
    comparison.compared += std::ssize(batch);
    double most = needed;
    for (const Deviation& deviation : batch) most = std::max(most, bound.needed(deviation));
    needed = most;
  });
  if (comparison.compared == 0 && actual.size() > 0) {
    return {.obstacle = "every element is masked out, so nothing was compared"};
  }
  if (needed <= bound.atol || bound.median_reaches(needed, deviations)) return comparison;

  bound.apply_median(deviations);
  const Rejects rejects(deviations, bound);
  comparison.mismatches = rejects.count();
  comparison.worst = rejects.worst();
  comparison.tolerance = to_string(bound, actual.type.dtype);
  comparison.hints = rejects.hints(tolerance);
  return comparison;
}

}  // namespace kc
