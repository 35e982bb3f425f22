#pragma once

#include <string_view>

#include "backends/cpu/decode/function_builder.h"

namespace kc::cpu {

/// Such as "%tid.x". Throws `Unsupported` for one that the machine lacks.
Register read_special_register(FunctionBuilder& builder, std::string_view name);

}  // namespace kc::cpu
