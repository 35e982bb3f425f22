#pragma once

#include "backends/cpu/decode/function_builder.h"

/// What the instructions that access memory share.
namespace kc::cpu {

Space take_space(Opcode& opcode);
Ordering take_ordering(Opcode& opcode);
/// They change only speed. Returns how many operands they add.
std::size_t take_cache_hints(Opcode& opcode);

/// Call it before emitting a write or a fence.
void pause_if_releasing(Emitter& emitter, const Ordering& ordering);

/// A load or store of `type` for each of `values`, with no ordering.
Instruction& emit_access(Emitter& emitter, Role role, Space space, Address address, Type type,
                         const Registers& values);

/// Applies the row `name`. Its output is the old value.
Instruction& emit_atomic(Emitter& emitter, const std::string& name, Ordering ordering, Space space,
                         Address address, Type type, const Registers& operands);

}  // namespace kc::cpu
