#include <kernelcheck/values_matcher.h>

namespace kc {

ValuesMatcher::ValuesMatcher(Describe describe, Judge judge)
    : describe_(std::move(describe)), judge_(std::move(judge)) {}

KC_DEFINE_COPIES(ValuesMatcher);

}  // namespace kc
