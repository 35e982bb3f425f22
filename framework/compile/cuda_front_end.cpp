#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/cuda_parameters.h"
#include "framework/compile/entry_points.h"
#include "framework/compile/files.h"
#include "framework/compile/front_ends.h"
#include "framework/compile/preprocessor.h"
#include "framework/compile/process.h"
#include "framework/compile/ptx_module.h"
#include "framework/compile/source_text.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"
#include "framework/ptx/parser.h"

namespace kc {
namespace {

// nvcc includes cuda_runtime.h before any source. Macros that configure it must come earlier, but
// an everyday name such as `T` would break it.
bool configures_toolkit(std::string_view macro) {
  return macro.starts_with('_') || macro.starts_with("CUDA_") || macro == "NDEBUG";
}

// nvcc would split these at commas and hand them to a shell, so they go around it: to its
// preprocessor, in a response file.
std::string response_file(const Program& program) {
  std::string text;
  for (const auto& [name, value] : program.options.defines) {
    if (configures_toolkit(name))
      text += string_literal(fmt::format("-D{}={}", name, value)) + '\n';
  }
  for (const std::string& argument : preprocessor_arguments(program)) {
    text += string_literal(argument) + '\n';
  }
  return text;
}

std::vector<std::string> nvcc_command(const Program& program, const Toolchain& toolchain) {
  const CompileOptions& options = program.options;
  const Flags flags(options);
  std::vector<std::string> command{
      toolchain.compiler, "-ptx", "unit.cu", "-o", "unit.ptx", "-Xcompiler", "@preprocessor.rsp",
      // A kernel of the file's own that no host code launches is no mistake here.
      "-diag-suppress=177",
      // The front end writes its lowered C only when all three of its outputs are named.
      "-Xcicc", "--gen_device_file_name,unit.gpu,--stub_file_name,stub.c,--gen_c_file_name,host.c"};
  if (!flags.has({"-std", "--std"})) command.emplace_back("-std=c++17");
  if (!flags.has({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    command.push_back("-arch=" + architecture_of(options));
  }
  // nvcc's own -O is for host code, and nothing but -G leaves device code unoptimised.
  const int level = options.optimization.value_or(options.debug_info ? 0 : 3);
  if (!flags.has({"-G", "--device-debug"})) {
    command.emplace_back(level == 0 || options.debug_info ? "-G" : "-lineinfo");
  }
  if (level > 0 && options.debug_info) command.emplace_back("-dopt=on");
  if (level == 1 || level == 2) command.push_back(fmt::format("-Xcicc=-O{}", level));
  if (options.fast_math) command.emplace_back("--use_fast_math");
  for (const std::string& flag : flags.others) {
    if (!is_inert_in_shell(text::replace_all(flag, " ", ""))) {
      fail(
          "{}: nvcc would hand the flag '{}' to a shell; use only letters, digits and "
          "_-+=.,:/@% in "
          "it, or give it as a define or an include path",
          program.name(), flag);
    }
    command.push_back(flag);
  }
  return command;
}

class Nvcc {
 public:
  Nvcc(const Program& program, const Toolchain& toolchain)
      : command_(nvcc_command(program, toolchain)), sources_(unit_text(program, folder())) {
    write_file(folder() / "preprocessor.rsp", response_file(program));
  }

  const std::filesystem::path& folder() const { return scratch_.path(); }
  std::string output(std::string_view name) const {
    return read_file(folder() / name).value_or("");
  }

  /// Compiles the program's files, followed by `epilogue`.
  ProcessResult run(const std::string& epilogue) const {
    write_file(folder() / "unit.cu", sources_ + epilogue);
    return run_process(command_, folder());
  }

 private:
  ScratchFolder scratch_;
  std::vector<std::string> command_;
  std::string sources_;
};

// Taking a template's address instantiates it, and the variable then names its symbol.
std::string instantiation(const Program& program) {
  if (!names_instance(program)) return {};
  return line_directive("<entry point>") +
         fmt::format("extern \"C\" {{ __device__ auto* kc_instance = &{}; }}\n", program.entry);
}

std::string instance_symbol(const ptx::Module& module) {
  const auto variable = std::ranges::find(module.variables, "kc_instance", &ptx::Variable::name);
  const bool found = variable != module.variables.end() && !variable->initial_addresses.empty();
  return found ? variable->initial_addresses[0].symbol : "";
}

// A type that cannot be named from outside, or is incomplete, stays unknown and is not checked.
void measure_pointees(const Nvcc& nvcc, const std::vector<UnsizedPointer>& pointers) {
  std::string epilogue = R"(
template <class kc_T> constexpr size_t kc_size(decltype(sizeof(kc_T))) { return sizeof(kc_T); }
template <class kc_T> constexpr size_t kc_size(...) { return 0; }
extern "C" { __device__ size_t kc_sizes[] = {)";
  for (const UnsizedPointer& pointer : pointers) epilogue += "kc_size<" + pointer.pointee + ">(0),";
  if (!nvcc.run(epilogue + "}; }\n").succeeded) return;
  const std::vector<std::uint64_t> sizes = initial_numbers(
      ptx::parse(nvcc.output("unit.ptx"), "nvcc's PTX"), "kc_sizes", pointers.size());
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    if (sizes[i] != 0) pointers[i].parameter->element = ElementType{structure, sizes[i]};
  }
}

[[noreturn]] void explain_failure(const Program& program, const Nvcc& nvcc,
                                  const ProcessResult& failure) {
  const ProcessResult alone = names_instance(program) ? nvcc.run("") : failure;
  if (!alone.succeeded) {
    fail("{} does not compile:\n{}", program.name(), user_log(alone.output));
  }
  const Unit unit{.kernels = kernels_of(ptx::parse(nvcc.output("unit.ptx"), "nvcc's PTX"))};
  fail("{} cannot instantiate '{}'; {}\n{}", program.name(), program.entry,
       list_kernels(unit, program), user_log(failure.output));
}

}  // namespace

Compilation compile_cuda(const Program& program, const Toolchain& toolchain) {
  const Nvcc nvcc(program, toolchain);
  const ProcessResult result = nvcc.run(instantiation(program));
  if (!result.succeeded) explain_failure(program, nvcc, result);

  const std::string ptx = nvcc.output("unit.ptx");
  const ptx::Module module = ptx::parse(ptx, "nvcc's PTX");
  Compilation compilation{.inputs = files_read(nvcc.folder())};
  Unit& unit = compilation.unit;
  unit.kernels = kernels_of(module);
  unit.instance = instance_symbol(module);
  // A backend need not know how to take the address of a kernel.
  unit.ptx = text::replace_all(with_file_paths(ptx, module.files), "kc_instance = " + unit.instance,
                               "kc_instance");
  unit.system_folders = folders_holding(
      compilation.inputs,
      {"/cuda_runtime.h", "/stdc-predef.h", "/stddef.h", "/cmath", "/bits/c++config.h"});

  const LoweredCuda lowered(nvcc.output("unit.gpu"));
  std::vector<UnsizedPointer> unsized;
  for (UnitKernel& kernel : unit.kernels) {
    const auto pointers = lowered.describe(kernel.symbol, kernel.signature.parameters);
    if (unit.instance.empty() || unit.instance == kernel.symbol) {
      unsized.insert(unsized.end(), pointers.begin(), pointers.end());
    }
  }
  if (!unsized.empty()) measure_pointees(nvcc, unsized);
  return compilation;
}

}  // namespace kc
