#include "framework/compare/bound.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "framework/core/fail.h"

namespace kc {
namespace {

struct Precision {
  double rtol;
  /// The smallest positive value. A reference of higher precision can fall between it and zero.
  double step;
};

// The 16-bit types allow two units in the last place, since kernels accumulate in f32 and round
// once; the 8-bit types, where two would be a quarter of the value or more, allow one. The others
// leave room for a long sum taken in another order.
Precision precision_of(DType dtype) {
  switch (dtype) {
    case e4m3:
      return {0x1p-3, 0x1p-9};
    case e5m2:
      return {0x1p-2, 0x1p-16};
    case f16:
      return {2e-3, 0x1p-24};
    case bf16:
      return {1.6e-2, 0x1p-133};
    case f32:
    case c64:
      return {1e-4, 0x1p-149};
    case f64:
    case c128:
      return {1e-12, 0};
    default:
      return {0, 0};
  }
}

double checked(std::optional<double> bound, std::string_view name) {
  if (bound && !(std::isfinite(*bound) && *bound >= 0)) {
    fail("{} is {}, but a tolerance must be finite and at least 0", name, *bound);
  }
  return bound.value_or(0);
}

}  // namespace

double default_rtol(DType dtype) { return precision_of(dtype).rtol; }

Bound Bound::of(const Tolerance& tolerance, DType actual) {
  if (tolerance.rtol || tolerance.atol) {
    return {checked(tolerance.rtol, "rtol"), checked(tolerance.atol, "atol")};
  }
  const auto [rtol, step] = precision_of(actual);
  // So large a share of the median would pass zeros in place of all the smaller values.
  return {rtol, step, rtol > 0 && !is_fp8(actual)};
}

// Of two middle values the median is the lower, so one huge element of two loosens nothing.

bool Bound::median_reaches(double wanted, const Deviations& deviations) const {
  if (!follows_median) return false;
  std::int64_t below = 0;
  std::int64_t reaching = 0;
  deviations.for_each([&](const Deviation& deviation) {
    below += rtol * deviation.magnitude < wanted ? 1 : 0;
    reaching += rtol * deviation.magnitude >= wanted ? 1 : 0;
  });
  return reaching > below;
}

void Bound::apply_median(const Deviations& deviations) {
  if (!follows_median) return;
  std::vector<double> magnitudes;
  magnitudes.reserve(deviations.expected.tensor().size());
  deviations.for_each([&](const Deviation& deviation) {
    if (!std::isnan(deviation.magnitude)) magnitudes.push_back(deviation.magnitude);
  });
  if (magnitudes.empty()) return;
  const auto median = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::nth_element(magnitudes.begin(), median, magnitudes.end());
  atol = std::max(atol, rtol * *median);
}

std::string to_string(const Bound& bound, DType actual) {
  if (bound.rtol == 0 && bound.atol == 0) return "none, so the values must be equal";
  std::string formula =
      fmt::format("|error| <= {:.3g} + {:.3g} * |expected|", bound.atol, bound.rtol);
  if (!bound.follows_median) return formula;
  return fmt::format("{} (the default for {}, scaled to the median |expected|)", formula,
                     to_string(actual));
}

}  // namespace kc
