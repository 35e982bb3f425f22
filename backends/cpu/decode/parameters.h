#pragma once

#include "backends/cpu/decode/function_builder.h"

/// A kernel's parameters are presets. A function's, and a call's, live in registers.
namespace kc::cpu {

/// Nothing unless the bytes are known before the launch, or are a `.param` variable's.
std::optional<Register> load_parameter(FunctionBuilder& builder, const ptx::Variable& variable,
                                       std::uint64_t offset, Type type);

void store_parameter(FunctionBuilder& builder, const ptx::Variable& variable, std::uint64_t offset,
                     Type type, Register value);

/// What a function does first: it takes its arguments and return address from its caller.
void enter_function(FunctionBuilder& builder);

/// `ret`, which in a kernel exits.
void leave_function(FunctionBuilder& builder, int next_block);

}  // namespace kc::cpu
