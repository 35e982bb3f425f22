#pragma once

#include <kernelcheck/program.h>

#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/unit.h"

namespace kc {

/// Such as "ns::reduce<float, 256>": without the result and the parameters.
std::string source_name(std::string_view symbol);

/// Whether the entry is an instance of a template, which has to be compiled on its own.
bool names_instance(const Program& program);

/// Throws `Error`, listing the kernels, unless exactly one answers to the program's entry.
const UnitKernel& find_kernel(const Unit& unit, const Program& program);

/// The kernel templates of a CUDA source, such as "reduce<...>".
std::vector<std::string> template_names(const Program& program);

/// Such as "it has scale, ns::reduce<...>".
std::string list_kernels(const Unit& unit, const Program& program);

}  // namespace kc
