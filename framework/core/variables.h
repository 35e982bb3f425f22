#pragma once

#include <kernelcheck/arguments.h>

#include <string>

namespace kc {

/// Binds the variable in each of the call's sources that can have one.
void bind_variable_in_sources(Call& call, const std::string& name, const Value& contents);

}  // namespace kc
