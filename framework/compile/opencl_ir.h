#pragma once

#include <kernelcheck/signature.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

/// The variable of `OpenClModule::ir` that holds the size of each of `structs`.
inline constexpr std::string_view kStructSizesVariable = "kc_struct_sizes";

struct OpenClModule {
  struct StructPointer {
    std::string kernel;
    std::size_t parameter;
  };

  /// Ready for the optimiser. Its kernels take `__local` and `__constant` pointers as CUDA can
  /// pass them, and none calls another.
  std::string ir;
  /// By kernel. Only the back end knows the sizes of structs, which are left out.
  std::map<std::string, Signature> signatures;
  std::vector<StructPointer> structs;
};

/// `ir` is Clang's unoptimised text, with the builtins linked in and kernel argument metadata.
OpenClModule adapt_opencl_ir(std::string_view ir);

}  // namespace kc
