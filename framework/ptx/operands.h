#pragma once

#include "framework/ptx/lexer.h"
#include "framework/ptx/syntax.h"

namespace kc::ptx {

/// A constant expression, as an operand of kind `integer`, `f32` or `f64`.
Operand parse_constant(Lexer& lexer);

/// The `+ 8` or `- 8` that may follow a name; 0 when there is none.
std::uint64_t parse_offset(Lexer& lexer);

/// In a call, parentheses make a list. Elsewhere they group a constant expression.
Operand parse_operand(Lexer& lexer, bool in_call);

/// The bits that `constant` has as a value of `type`; nothing if it cannot be one.
std::optional<std::uint64_t> bits_as(const Operand& constant, Type type);

}  // namespace kc::ptx
