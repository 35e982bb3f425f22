#include "framework/compare/bound.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "framework/compare/loops.h"
#include "framework/compare/scale.h"
#include "framework/compare/screen.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

AnyTensor checked(const Reference& magnitude, const Shape& shape) {
  AnyTensor values = magnitude.values_for(shape);
  if (values.shape().rank() == 0)
    values.layout = {shape, std::vector<std::int64_t>(shape.rank()), values.layout.offset};
  if (values.shape() != shape) {
    fail("the magnitude has the shape {}, but must be one number or have the shape {}",
         to_string(values.shape()), to_string(shape));
  }
  if (is_complex(values.type.dtype)) fail("the magnitude is complex; give its absolute values");
  return values;
}

// A sum in f32 is off by less than this share of its terms' sizes, and one in f16 by more.
double default_magnitude_rtol(const Precision& precision) {
  return std::min(precision.rtol, default_rtol(f32)) / 10;
}

}  // namespace

void require_sensible(const Tolerance& tolerance) {
  for (const auto& [name, bound] :
       {std::pair{"rtol", tolerance.rtol}, {"atol", tolerance.atol}, {"ulps", tolerance.ulps}}) {
    if (bound && !(std::isfinite(*bound) && *bound >= 0))
      fail("{} is {}, but a tolerance must be finite and at least 0", name, *bound);
  }
  if (!(tolerance.outliers >= 0 && tolerance.outliers < 1)) {
    fail("outliers is {}, but takes a share from 0 to below 1, such as 0.001", tolerance.outliers);
  }
}

Bound::Bound(const Deviations& deviations) : deviations_(deviations) {
  const Tolerance& tolerance = deviations.tolerance;
  const Precision& precision = deviations.precision;
  require_sensible(tolerance);
  rtol_ = tolerance.rtol.value_or(0);
  atol_ = tolerance.atol.value_or(0);
  ulps_ = tolerance.ulps.value_or(0);
  is_default_ = !tolerance.rtol && !tolerance.atol && !tolerance.ulps;
  if (tolerance.magnitude) {
    magnitude_.emplace(checked(*tolerance.magnitude, deviations.actual.tensor().shape()));
    magnitude_rtol_ = tolerance.rtol.value_or(default_magnitude_rtol(precision));
    if (!tolerance.rtol && !tolerance.ulps) rtol_ = precision.rtol;
  }
  if (!is_default_ || precision.rtol == 0) return;
  rtol_ = precision.rtol;
  // A reference of higher precision can fall between the least value and zero.
  if (precision.min_normal > DBL_MIN) atol_ = precision.least_step();
  // The 8-bit types' share of the scale would pass zeros in place of all the smaller values.
  follows_scale_ = !magnitude_ && !is_fp8(deviations.actual.dtype());
}

double Bound::scale() const {
  if (!has_scale_) {
    std::call_once(finding_scale_, [&] {
      scale_ = typical_size(deviations_);
      has_scale_ = true;
    });
  }
  return scale_;
}

std::int64_t Bound::apply(Batch& batch) const {
  if (follows_scale_ && !has_scale_ && loops().allow(batch, atol_, rtol_) == 0) return 0;
  std::int64_t beyond = loops().allow(batch, atol(), rtol_);
  if (!magnitude_ && ulps_ == 0) return beyond;
  if (magnitude_) allow_by_magnitude(batch);
  if (ulps_ > 0) allow_by_steps(batch);
  beyond = 0;
  for (std::size_t i = 0; i < batch.count; ++i) {
    batch.allowed[i] = std::min(batch.allowed[i], DBL_MAX);
    beyond += batch.error[i] > batch.allowed[i] ? 1 : 0;
  }
  return beyond;
}

std::int64_t Bound::count_sure(std::int64_t first, std::int64_t end) const {
  const auto& [actual, expected, tolerance, is_bitwise, precision] = deviations_;
  const ScreenLoop loop = screen_loop(actual.dtype(), expected.dtype());
  // The other rules are about infinities and NaNs, which no screen passes, or only forgive.
  if (loop == nullptr || is_bitwise || tolerance.signed_zeros ||
      tolerance.infinities == Infinities::may_overflow || actual.tensor().layout.mask ||
      expected.tensor().layout.mask) {
    return 0;
  }
  // The bits of finite numbers of opposite signs are always further apart than this.
  constexpr double kMostSteps = 0x1p51;
  const double steps = std::min(ulps_ * (precision.epsilon / DBL_EPSILON), kMostSteps);
  return loop({has_scale_ ? atol() : atol_, rtol_, static_cast<std::int64_t>(steps)},
              actual.bytes(first), expected.bytes(first), end - first);
}

void Bound::read_magnitudes(const Batch& batch, double* magnitudes) const {
  const std::span numbers(magnitudes, batch.count);
  if (!magnitude_) return std::fill(numbers.begin(), numbers.end(), 0);
  magnitude_->read(batch.first, numbers);
  for (double& number : numbers) number = std::abs(number) <= DBL_MAX ? std::abs(number) : 0;
}

void Bound::allow_by_magnitude(Batch& batch) const {
  Batch::Column magnitudes;
  read_magnitudes(batch, magnitudes.data());
  for (std::size_t i = 0; i < batch.count; ++i) {
    batch.allowed[i] = std::max(batch.allowed[i], atol_ + magnitude_rtol_ * magnitudes[i]);
  }
}

// Steps double at each power of two, so they are counted between the two values themselves.
void Bound::allow_by_steps(Batch& batch) const {
  const Precision& precision = deviations_.precision;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const double error = batch.error[i];
    if (error == 0 || error > DBL_MAX) continue;
    const auto held = [&](double number) { return std::clamp(number, -DBL_MAX, DBL_MAX); };
    const double steps = precision.epsilon == 0 ? error
                                                : precision.steps_between(held(batch.actual[i]),
                                                                          held(batch.expected[i]));
    const double allowed = error * (ulps_ / steps);
    // Among the subnormal doubles, the product can round up to the error.
    batch.allowed[i] += steps > ulps_ && allowed == error ? std::nextafter(error, 0) : allowed;
  }
}

std::string Bound::describe() const {
  if (deviations_.is_bitwise) return "none, so the bits must be the same";
  if (is_exact()) return "none, so the values must be equal";
  std::vector<std::string> terms;
  // Beside the rest, the default's floor is nothing.
  const double floor = is_default_ ? atol_ : 0;
  if (atol() > floor) terms.push_back(fmt::format("{:.3g}", atol()));
  if (magnitude_) {
    terms.push_back(
        fmt::format("max({:.3g} * |expected|, {:.3g} * magnitude)", rtol_, magnitude_rtol_));
  } else if (rtol_ > 0) {
    terms.push_back(fmt::format("{:.3g} * |expected|", rtol_));
  }
  const std::string_view type = to_string(deviations_.actual.dtype());
  if (ulps_ > 0) terms.push_back(fmt::format("{:g} ULP of {}", ulps_, type));
  std::string text = fmt::format("|error| <= {}", fmt::join(terms, " + "));
  if (!is_default_) return text;
  return fmt::format("{} (the default for {}{})", text, type,
                     atol() > floor ? fmt::format(", where {:.3g} is typical", scale()) : "");
}

}  // namespace kc
