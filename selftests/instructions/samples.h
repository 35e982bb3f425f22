#pragma once

#include "selftests/instructions/form.h"

namespace kc::isa {

/// The inputs of a form: each pair of edge values in its first two, then random values. They depend
/// on nothing but its operands, not even KC_SEED, since a recording holds only the answers.
///
/// An operand's domain narrows its values:
///
///     nonzero   a divisor
///     count     a shift or a position: mostly up to 70
///     lane      0 to 31
///     offset    -34 to 34
///     few       in each warp one, two, three or four different values, or one but for one lane
///     uniform   one value for the warp
///     every     all 65,536 values of 16 bits
///     matrix    floats, by warp: small integers, any, positive, and a few that are not finite
///     NUMBER    that value
Values sample_inputs(const Form& form);

}  // namespace kc::isa
