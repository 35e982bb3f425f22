#pragma once

#include <kernelcheck/any_tensor.h>

namespace kc {

/// A row-major tensor with indeterminate contents, for a caller that sets every element.
AnyTensor allocate_tensor(ElementType type, const Shape& shape);

}  // namespace kc
