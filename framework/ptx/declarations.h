#pragma once

#include <vector>

#include "framework/ptx/lexer.h"
#include "framework/ptx/syntax.h"

namespace kc::ptx {

/// Whether the next token is a state space, which begins a declaration.
bool at_declaration(const Lexer& lexer);

/// Reads up to and including the semicolon, and appends each name that it declares.
void parse_variables(Lexer& lexer, bool is_extern, std::vector<Variable>& variables);

/// A parenthesised list of parameters; empty when the next token is not "(".
std::vector<Variable> parse_parameters(Lexer& lexer);

}  // namespace kc::ptx
