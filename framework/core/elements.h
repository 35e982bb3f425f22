#pragma once

#include <kernelcheck/any_tensor.h>

#include <string>

namespace kc {

/// With enough digits to tell it from every other value of its type.
std::string element_text(const AnyTensor& tensor, std::int64_t flat);

}  // namespace kc
