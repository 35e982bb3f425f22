#include <fmt/format.h>
#include <kernelcheck/compare.h>

#include <cmath>
#include <ostream>

namespace kc {
namespace {

std::string describe(const Mismatch& mismatch) {
  std::string text = fmt::format("[{}] is {}, expected {}", fmt::join(mismatch.index, ", "),
                                 mismatch.actual, mismatch.expected);
  if (std::isfinite(mismatch.error)) text += fmt::format(": off by {:.3g}", mismatch.error);
  if (std::isfinite(mismatch.error) && mismatch.allowed > 0) {
    text += fmt::format(", allowed {:.3g}", mismatch.allowed);
  }
  return text;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  if (!comparison.obstacle.empty()) return stream << comparison.obstacle;
  if (comparison.passed()) return stream << "all " << comparison.compared << " elements are close";

  const double share =
      static_cast<double>(comparison.mismatches) / static_cast<double>(comparison.compared);
  stream << fmt::format("{} of {} elements ({:.3g}%) {}", comparison.mismatches,
                        comparison.compared, 100 * share,
                        comparison.mismatches == 1 ? "differs" : "differ");
  if (comparison.mismatches > std::ssize(comparison.worst)) {
    stream << "; the worst " << comparison.worst.size();
  }
  stream << ':';
  for (const Mismatch& mismatch : comparison.worst) stream << "\n  " << describe(mismatch);
  stream << "\ntolerance: " << comparison.tolerance;
  for (const std::string& hint : comparison.hints) stream << "\nhint: " << hint;
  return stream;
}

}  // namespace kc
