#pragma once

#include <kernelcheck/signature.h>

#include <string>
#include <string_view>

namespace kc {

enum class OpenClSpace { private_memory, global, constant, local };

/// A kernel parameter as clGetKernelArgInfo describes it: `type_name` is such as "float4*", with
/// no qualifier. A name that is not one of the language's own, as of a struct or a typedef, leaves
/// `element` unset and the `size` of a value 0.
Parameter opencl_parameter(std::string name, std::string_view type_name, OpenClSpace space,
                           bool is_const);

/// For an image or a pipe. `access` is "read_only", "write_only" or "read_write".
Parameter opencl_image_parameter(std::string name, std::string_view type_name,
                                 std::string_view access);

/// Throws `Unsupported`, naming it, if no call can pass one of the parameters.
void require_passable(const Program& program, const Signature& signature);

}  // namespace kc
