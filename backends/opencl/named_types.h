#pragma once

#include <kernelcheck/signature.h>

#include "backends/opencl/api.h"
#include "framework/compile/opencl_source.h"

namespace kc::opencl {

/// A parameter whose value, or what it points to, is of a typedef or a struct.
struct NamedType {
  std::size_t parameter;
  std::string name;
};

/// A driver gives only the names of such types, and may take a value of any size for them. This
/// asks its compiler what they are. Where that cannot tell, the parameters stay as they were.
void resolve_named_types(const cl::Context& context, const cl::Device& device,
                         const OpenClSource& source, const std::vector<NamedType>& types,
                         std::vector<Parameter>& parameters);

}  // namespace kc::opencl
