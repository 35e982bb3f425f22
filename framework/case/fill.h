#pragma once

#include <kernelcheck/any_tensor.h>

#include <functional>

#include "framework/case/context.h"

namespace kc::cases {

/// Makes a new row-major tensor. Only a file's elements can still be at fault by then.
using Fill = std::function<AnyTensor()>;

/// Checks a `fill` without making its tensor. `stream` names the random numbers.
Fill read_fill(const Node& node, ElementType type, const Shape& shape, const std::string& stream,
               const Context& context);

/// From a list of zeros and ones, or from `{"file": ...}`.
std::vector<bool> read_mask(const Node& node, const Shape& shape, const Context& context);

}  // namespace kc::cases
