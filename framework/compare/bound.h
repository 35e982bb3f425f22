#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "framework/compare/deviations.h"

namespace kc {

/// Throws `Error` on a bound that is negative or not finite.
void require_sensible(const Tolerance& tolerance);

/// A `Tolerance` with its defaults filled in. Several threads may use one.
class Bound {
 public:
  /// Throws `Error` on a tolerance that makes no sense.
  explicit Bound(const Deviations& deviations);

  /// Sets what each element is allowed, and returns how many are further off.
  std::int64_t apply(Batch& batch) const;
  /// How many elements from `first` on, up to `end`, are seen to pass without measuring them.
  std::int64_t count_sure(std::int64_t first, std::int64_t end) const;
  /// Reads the magnitudes of the batch's elements. Those that are not finite count as zero.
  void read_magnitudes(const Batch& batch, double* magnitudes) const;

  double rtol() const { return rtol_; }
  double atol() const { return follows_scale_ ? std::max(atol_, rtol_ * scale()) : atol_; }
  /// The typical |expected|.
  double scale() const;
  bool is_default() const { return is_default_; }
  bool is_exact() const { return rtol_ == 0 && atol_ == 0 && ulps_ == 0 && magnitude_rtol_ == 0; }
  std::string describe() const;

 private:
  void allow_by_magnitude(Batch& batch) const;
  void allow_by_steps(Batch& batch) const;

  const Deviations& deviations_;
  std::optional<Values> magnitude_;
  double rtol_ = 0;
  double atol_ = 0;
  double ulps_ = 0;
  double magnitude_rtol_ = 0;
  bool is_default_ = false;
  bool follows_scale_ = false;  ///< Then `atol_` is only a floor.

  // Most passing comparisons of few elements never need the scale, which costs more than they do.
  mutable std::once_flag finding_scale_;
  mutable std::atomic<bool> has_scale_ = false;
  mutable double scale_ = 0;
};

}  // namespace kc
