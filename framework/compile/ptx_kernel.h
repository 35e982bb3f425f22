#pragma once

#include <kernelcheck/program.h>
#include <kernelcheck/signature.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

/// PTX from OpenCL C may declare this `.const` array of four u64: the global offset's x, y and z,
/// then the work dimension. A backend fills it before each launch.
inline constexpr std::string_view kOpenClLaunchVariable = "kc_opencl_launch";

/// A kernel as `cpu` and `cuda` both run it.
///
/// In PTX from OpenCL C, a `__local` pointer parameter takes a 64-bit byte offset from the start
/// of dynamic shared memory, and a `__constant` one takes a global address.
struct PtxKernel {
  Language language = Language::ptx;  ///< Of the source.
  std::string_view ptx;
  std::string symbol;  ///< Of the `.entry`.
  Signature signature;
  /// Folders of the compiler's headers and of ours. Lines there are not the user's.
  std::vector<std::string> system_folders;
  /// Holds `ptx`. The kernels of one source share it, as there may be hundreds.
  std::shared_ptr<const std::string> module_text;
};

/// Compiles, or finds in the cache; while nothing changed, returns the same object again.
/// Throws `Unavailable` when the compiler is missing, and `Error` when the program is at fault.
std::shared_ptr<const PtxKernel> compile_to_ptx(const Program& program);

struct ListedKernel {
  std::string entry;  ///< As a `Program` names this kernel and no other.
  Signature signature;
};

struct KernelList {
  std::vector<ListedKernel> kernels;
  /// CUDA templates, which are compiled only for an entry that gives their arguments.
  std::vector<std::string> templates;
};

/// Every kernel of the source, or only the program's entry if it has one. Compiles and throws as
/// `compile_to_ptx` does, and throws `Error` when there is none.
KernelList find_kernels(const Program& program);

}  // namespace kc
