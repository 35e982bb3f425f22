#include "framework/compile/opencl_clang.h"

#include <fmt/format.h>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/compile/watched_file.h"

namespace kc {
namespace {

using Arguments = std::vector<std::string>;

// What Clang has a switch for. It ignores those that the language version lacks.
constexpr std::string_view kSwitches[] = {"cl_khr_fp16",
                                          "cl_khr_int64_base_atomics",
                                          "cl_khr_int64_extended_atomics",
                                          "cl_khr_subgroups",
                                          "__opencl_c_atomic_order_acq_rel",
                                          "__opencl_c_atomic_order_seq_cst",
                                          "__opencl_c_generic_address_space",
                                          "__opencl_c_images",
                                          "__opencl_c_program_scope_global_variables",
                                          "__opencl_c_read_write_images",
                                          "__opencl_c_subgroups"};

// What Clang declares once a macro is defined.
constexpr std::string_view kMacros[] = {"cl_khr_integer_dot_product",
                                        "cl_khr_subgroups",
                                        "cl_khr_subgroup_ballot",
                                        "cl_khr_subgroup_clustered_reduce",
                                        "cl_khr_subgroup_extended_types",
                                        "cl_khr_subgroup_non_uniform_arithmetic",
                                        "cl_khr_subgroup_non_uniform_vote",
                                        "cl_khr_subgroup_rotate",
                                        "cl_khr_subgroup_shuffle",
                                        "cl_khr_subgroup_shuffle_relative",
                                        "__IMAGE_SUPPORT__",
                                        "__opencl_c_atomic_scope_all_devices",
                                        "__opencl_c_atomic_scope_device",
                                        "__opencl_c_integer_dot_product_input_4x8bit",
                                        "__opencl_c_integer_dot_product_input_4x8bit_packed",
                                        "__opencl_c_work_group_collective_functions"};

// Clang would drop this attribute, whose "half" and "full" are 64 and 128 on Adreno. The condition
// makes it accept a character of a string as a constant.
constexpr const char* kQualcommSubGroupSize =
    "-Dqcom_reqd_sub_group_size(w)=intel_reqd_sub_group_size("
    "__builtin_constant_p(0) ? (w[0] == 'h' ? 64 : 128) : 0)";

Arguments library_command(BuiltinLibrary library, const Toolchain& toolchain) {
  // Built for the oldest architecture, so that they can be inlined into code for any.
  Arguments command = clang_command(toolchain, "sm_50");
  command.insert(command.end(), opencl_dialect().begin(), opencl_dialect().end());
  command.insert(command.end(),
                 {"-cl-std=CL2.0", "-O2", "-fno-strict-aliasing", "-emit-llvm", "-c",
                  // Without the whole header, defining one overload would hide the others.
                  "-cl-no-stdinc", "-Xclang", "-finclude-default-header"});
  if (library == BuiltinLibrary::extras) {
    // Optimising them all takes seconds, and the few that a kernel calls are optimised with it.
    command.insert(command.end(),
                   {"-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"});
  }
  return command;
}

}  // namespace

Arguments clang_command(const Toolchain& toolchain, const std::string& architecture) {
  // The triple nvptx64-nvidia-nvcl would emit parameters that the CUDA driver does not take.
  return {toolchain.compiler, "--target=nvptx64-unknown-nvidiacl", "-march=" + architecture,
          architecture.ends_with('a') ? "--cuda-feature=+ptx80" : "--cuda-feature=+ptx78",
          "-fno-dwarf-directory-asm", "-fdebug-compilation-dir=/",
          // Clang ignores some of OpenCL's options, which must not trip a user's -Werror.
          "-Qunused-arguments", "-fno-crash-diagnostics"};
}

const Arguments& opencl_dialect() {
  static const Arguments dialect = [] {
    Arguments arguments{"-x", "cl", "-cl-std=CL1.2",
                        // Under C99's rules, `inline` alone would leave a function undefined.
                        "-fgnu89-inline",
                        // Clang knows no pragma for an extension that is only a macro to it.
                        "-Wno-ignored-pragmas", "-Xclang",
                        fmt::format("-cl-ext=+{}", fmt::join(kSwitches, ",+")),
                        kQualcommSubGroupSize};
    for (const std::string_view macro : kMacros) arguments.push_back(fmt::format("-D{}", macro));
    return arguments;
  }();
  return dialect;
}

std::string builtins_key(BuiltinLibrary library, const Toolchain& toolchain) {
  return digest(fmt::format("{}{}{}{}", builtins_source(library), toolchain.version(),
                            compiler_environment(),
                            fmt::join(library_command(library, toolchain), " ")));
}

CompiledBuiltins compile_builtins(BuiltinLibrary library, const Toolchain& toolchain) {
  const ScratchFolder folder;
  write_file(folder.path() / "builtins.cl", builtins_source(library));
  Arguments command = library_command(library, toolchain);
  command.insert(command.end(), {"builtins.cl", "-o", "builtins.bc"});
  const ProcessResult result = run_process(command, folder.path());
  return {result.succeeded ? read_file(folder.path() / "builtins.bc") : std::nullopt,
          result.output};
}

}  // namespace kc
