#pragma once

#include <kernelcheck/call.h>

#include <string>

namespace kc {

/// Everything in a call but where its tensors came from, so that two calls can be compared.
std::string describe(const Call& call);

}  // namespace kc
