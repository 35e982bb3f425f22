#include <kernelcheck/all_close.h>

#include <ostream>

namespace kc {

bool AllCloseMatcher::MatchAndExplain(const AnyTensor& actual, std::ostream* explanation) const {
  const Comparison comparison =
      compare_close(actual, expected_.values_for(actual.shape()), tolerance_);
  if (explanation != nullptr) *explanation << "where\n" << comparison;
  return comparison.passed();
}

void AllCloseMatcher::DescribeTo(std::ostream* stream) const {
  *stream << "is close to " << expected_.values();
}

void AllCloseMatcher::DescribeNegationTo(std::ostream* stream) const {
  *stream << "is not close to " << expected_.values();
}

}  // namespace kc
