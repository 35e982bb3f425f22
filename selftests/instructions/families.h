#pragma once

#include "selftests/instructions/table.h"

namespace kc::isa {

/// Each family is one test and one file of a recording.
std::vector<std::string> family_names();
/// Throws `std::out_of_range` if there is no such family.
std::vector<Form> forms_of(const std::string& family);

// The oracles behind these follow the PTX ISA, and share no code with the virtual GPU.

void add_examples(Table& table);
void add_integers(Table& table);
void add_bits(Table& table);
void add_floats(Table& table);
void add_approximations(Table& table);
void add_comparisons(Table& table);
void add_conversions(Table& table);
void add_memory(Table& table);
void add_collectives(Table& table);
void add_mma(Table& table);
void add_wmma(Table& table);

}  // namespace kc::isa
