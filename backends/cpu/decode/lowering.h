#pragma once

#include "backends/cpu/decode/function_builder.h"

/// Each of these turns the builder's current PTX instruction into ops. It takes from the opcode
/// the modifiers that it understands.
namespace kc::cpu {

using Lower = void (*)(FunctionBuilder& builder, Opcode& opcode);

inline bool names_float(std::string_view type) {
  return type.starts_with('f') || type.starts_with("bf");
}
inline bool names_small_float(std::string_view type) { return type == "f16" || type == "bf16"; }
inline FloatModes take_float_modes(Opcode& opcode) {
  return {opcode.take_any({"rn", "rz", "rm", "rp"}), opcode.take("ftz")};
}

/// For any instruction that is one row of the table.
void lower_per_lane(FunctionBuilder& builder, Opcode& opcode);
void lower_with_carry(FunctionBuilder& builder, Opcode& opcode);
void lower_look_up_bits(FunctionBuilder& builder, Opcode& opcode);
void lower_move(FunctionBuilder& builder, Opcode& opcode);
void lower_convert(FunctionBuilder& builder, Opcode& opcode);

void lower_select(FunctionBuilder& builder, Opcode& opcode);
void lower_select_by_sign(FunctionBuilder& builder, Opcode& opcode);
void lower_set_predicate(FunctionBuilder& builder, Opcode& opcode);
void lower_set(FunctionBuilder& builder, Opcode& opcode);

void lower_load(FunctionBuilder& builder, Opcode& opcode);
void lower_store(FunctionBuilder& builder, Opcode& opcode);
void lower_atomic(FunctionBuilder& builder, Opcode& opcode);
void lower_async_copy(FunctionBuilder& builder, Opcode& opcode);
void lower_fence(FunctionBuilder& builder, Opcode& opcode);
void lower_convert_address(FunctionBuilder& builder, Opcode& opcode);
void lower_test_space(FunctionBuilder& builder, Opcode& opcode);

void lower_barrier(FunctionBuilder& builder, Opcode& opcode);
void lower_shuffle(FunctionBuilder& builder, Opcode& opcode);
void lower_vote(FunctionBuilder& builder, Opcode& opcode);
void lower_match(FunctionBuilder& builder, Opcode& opcode);
void lower_reduce(FunctionBuilder& builder, Opcode& opcode);
void lower_elect(FunctionBuilder& builder, Opcode& opcode);
void lower_active_mask(FunctionBuilder& builder, Opcode& opcode);

void lower_mbarrier(FunctionBuilder& builder, Opcode& opcode);
/// `cp.async.mbarrier.arrive`
void lower_copies_arrival(FunctionBuilder& builder, Opcode& opcode);

void lower_mma(FunctionBuilder& builder, Opcode& opcode);
void lower_wmma(FunctionBuilder& builder, Opcode& opcode);
/// `ldmatrix` and `stmatrix`
void lower_matrix_transfer(FunctionBuilder& builder, Opcode& opcode);
void lower_matrix_transposition(FunctionBuilder& builder, Opcode& opcode);

void lower_call(FunctionBuilder& builder, Opcode& opcode);

/// The whole function. `sites` are those of `SiteTable::sites_of`.
Routine lower_function(Unit& unit, const ptx::Function& function,
                       const std::vector<std::uint32_t>& sites);

}  // namespace kc::cpu
