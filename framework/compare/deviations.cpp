#include "framework/compare/deviations.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace kc {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold 64-bit integers");

using Complex = std::complex<double>;
using Limits = std::numeric_limits<double>;
using Visit = std::function<void(std::span<const Deviation>)>;

constexpr std::int64_t kBatch = 1024;

// `nans_match` is asked only when both sides are NaN.
template <class Real>
double distance(Real actual, Real expected, const auto& nans_match) {
  const auto error = static_cast<double>(std::abs(actual - expected));
  if (!std::isnan(error)) return error;
  const bool same =
      actual == expected || (std::isnan(actual) && std::isnan(expected) && nans_match());
  return same ? 0 : Limits::infinity();
}

double distance(Complex actual, Complex expected, const auto& nans_match) {
  return std::hypot(distance(actual.real(), expected.real(), nans_match),
                    distance(actual.imag(), expected.imag(), nans_match));
}

template <class Number>
void measure(const Deviations& sides, const Visit& visit) {
  const Layout& actual_layout = sides.actual.tensor().layout;
  const Layout& expected_layout = sides.expected.tensor().layout;
  const bool masked = actual_layout.mask || expected_layout.mask;
  const std::int64_t size = actual_layout.shape.size();
  std::vector<Number> actual(std::min(size, kBatch));
  std::vector<Number> expected(actual.size());
  std::vector<Deviation> batch(actual.size());

  for (std::int64_t first = 0; first < size; first += kBatch) {
    const std::int64_t count = std::min(size - first, kBatch);
    sides.actual.read(first, std::span(actual).first(count));
    sides.expected.read(first, std::span(expected).first(count));
    std::size_t kept = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t flat = first + i;
      if (masked && !(actual_layout.includes(flat) && expected_layout.includes(flat))) continue;
      const auto nans_match = [&sides, flat] {
        return sides.equal_nan && !sides.actual.is_unset(flat) && !sides.expected.is_unset(flat);
      };
      const auto magnitude = static_cast<double>(std::abs(expected[i]));
      batch[kept++] = {flat, distance(actual[i], expected[i], nans_match),
                       std::isfinite(magnitude) ? magnitude : Limits::quiet_NaN()};
    }
    visit(std::span(batch).first(kept));
  }
}

}  // namespace

void Deviations::for_each_batch(const Visit& visit) const {
  const auto either = [&](auto is) { return is(actual.dtype()) || is(expected.dtype()); };
  if (either(is_complex)) {
    measure<Complex>(*this, visit);
  } else if (either([](DType dtype) { return dtype == i64 || dtype == u64; })) {
    measure<long double>(*this, visit);
  } else {
    measure<double>(*this, visit);  // Which holds every narrower integer exactly.
  }
}

}  // namespace kc
