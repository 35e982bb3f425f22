#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <utility>

#include "framework/compile/builtin_bitcode.h"
#include "framework/compile/files.h"
#include "framework/compile/front_ends.h"
#include "framework/compile/opencl_clang.h"
#include "framework/compile/opencl_ir.h"
#include "framework/compile/preprocessor.h"
#include "framework/compile/process.h"
#include "framework/compile/ptx_module.h"
#include "framework/compile/source_text.h"
#include "framework/compile/text.h"
#include "framework/core/fail.h"
#include "framework/ptx/parser.h"

namespace kc {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

void append(Arguments& command, const Arguments& more) {
  command.insert(command.end(), more.begin(), more.end());
}

Arguments common_command(const Program& program, const Toolchain& toolchain) {
  Arguments command = clang_command(toolchain, architecture_of(program.options));
  command.push_back(fmt::format("-O{}", program.options.optimization.value_or(2)));
  return command;
}

// Drivers define this macro, but Clang leaves it to them.
std::string version_macro(const Flags& flags) {
  const int version = flags.has({"-cl-std=CL3"}) ? 300 : flags.has({"-cl-std=CL2"}) ? 200 : 120;
  return fmt::format("-D__OPENCL_VERSION__={}", version);
}

// A definition in one of `libraries` takes the place of those in later ones.
std::string compile_with(const Arguments& libraries, const Program& program,
                         const Toolchain& toolchain, const fs::path& folder) {
  const Flags flags(program.options);
  Arguments command = common_command(program, toolchain);
  append(command, opencl_dialect());
  append(command, {program.options.debug_info ? "-g" : "-gline-directives-only",
                   version_macro(flags), "-cl-kernel-arg-info", "-Xclang", "-disable-llvm-passes"});
  for (const std::string& library : libraries) {
    append(command, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  }
  // Without the second flag, the back end still divides and takes roots exactly.
  if (program.options.fast_math) append(command, {"-cl-fast-relaxed-math", "-ffp-contract=fast"});
  append(command, preprocessor_arguments(program));
  append(command, flags.others);
  append(command, {"-emit-llvm", "-S", "unit.cl", "-o", "unit.ll"});

  const ProcessResult result = run_process(command, folder);
  if (!result.succeeded) {
    fail("{} does not compile:\n{}", program.name(), user_log(result.output));
  }
  return read_file(folder / "unit.ll").value_or("");
}

// Whether a line of IR declares a builtin that is still undefined, or defines one that
// saturates or rounds.
bool calls_for_extras(std::string_view line) {
  if (!line.starts_with("de")) return false;
  const std::string_view name = text::between(line, "@", "(");
  if (!name.starts_with("_Z")) {
    return name.starts_with("__to_") || name == "__translate_sampler_initializer";
  }
  return line.starts_with("declare") || text::contains(name, "_sat") || text::contains(name, "_rt");
}

std::string compile_to_ir(const Program& program, const Toolchain& toolchain,
                          const fs::path& folder) {
  Arguments libraries{provide_builtins(BuiltinLibrary::core, toolchain, folder),
                      provide_builtins(BuiltinLibrary::originals, toolchain, folder),
                      toolchain.libclc};
  write_file(folder / "unit.cl", unit_text(program, folder));
  std::string ir = compile_with(libraries, program, toolchain, folder);
  if (std::ranges::none_of(text::split(ir, '\n'), calls_for_extras)) return ir;
  libraries.insert(libraries.begin(), provide_builtins(BuiltinLibrary::extras, toolchain, folder));
  return compile_with(libraries, program, toolchain, folder);
}

std::string compile_ir(const Program& program, const Toolchain& toolchain, const fs::path& folder,
                       std::string_view ir) {
  Arguments command = common_command(program, toolchain);
  const Arguments flags = Flags(program.options).others;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (flag == "-cl-opt-disable") command.emplace_back("-O0");
    if (flag.starts_with("-O") || flag.starts_with("-m") || flag.starts_with("-f") ||
        flag.starts_with("--cuda-") || (i > 0 && flags[i - 1] == "-mllvm")) {
      command.push_back(flag);
    }
  }
  append(command, {"-S", "adapted.ll", "-o", "unit.ptx"});
  write_file(folder / "adapted.ll", ir);
  const ProcessResult result = run_process(command, folder);
  if (!result.succeeded) {
    throw Unsupported(
        fmt::format("Clang cannot turn {} into PTX:\n{}", program.name(), user_log(result.output)));
  }
  return read_file(folder / "unit.ptx").value_or("");
}

// Line information can put a label in the middle of a call, which ptxas rejects.
std::string without_stray_lines(std::string_view ptx) {
  std::string mended;
  std::string delayed;
  bool in_call = false;
  for (const std::string_view line : text::split(ptx, '\n')) {
    const std::string_view code = text::trim(line);
    const bool is_location = code.starts_with(".loc\t");

    (in_call && (is_location || code.ends_with(':')) ? delayed : mended)
        .append(line)
        .push_back('\n');
    in_call = (in_call || code.starts_with("call")) && !code.ends_with(';');
    if (!in_call) mended += std::exchange(delayed, {});
  }
  return mended;
}

// One undefined function would keep a driver from loading the module's other kernels too.
std::string with_missing_functions_trapping(std::string ptx) {
  constexpr std::string_view kExtern = ".extern ";
  for (std::size_t at = 0; (at = ptx.find("\n.extern .func", at)) != std::string::npos;) {
    const std::size_t end = ptx.find(';', ++at);
    if (text::contains(std::string_view(ptx).substr(at, end - at), " vprintf\n")) continue;
    ptx.replace(end, 1, "{\n\ttrap;\n}");
    ptx.erase(at, kExtern.size());
  }
  return ptx;
}

// Joins what the metadata says of each kernel with the sizes that only the back end knows.
void complete_signatures(OpenClModule& adapted, const ptx::Module& module, Unit& unit) {
  const auto sizes = initial_numbers(module, kStructSizesVariable, adapted.structs.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto& [kernel, index] = adapted.structs[i];
    if (sizes[i] != 0) adapted.signatures[kernel].parameters[index].element = {structure, sizes[i]};
  }
  for (UnitKernel& kernel : unit.kernels) {
    for (std::string& name : kernel.missing_functions) name = text::demangle(name);
    Signature& declared = adapted.signatures[kernel.symbol];
    if (declared.parameters.size() != kernel.signature.parameters.size()) continue;
    for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
      Parameter& parameter = declared.parameters[i];
      parameter.size = kernel.signature.parameters[i].size;
      if (parameter.element && parameter.element->size == 0)
        parameter.element->size = parameter.size;
    }
    kernel.signature.parameters = std::move(declared.parameters);
    kernel.signature.required_block = declared.required_block;
  }
}

}  // namespace

Compilation compile_opencl(const Program& program, const Toolchain& toolchain) {
  const ScratchFolder scratch;
  OpenClModule adapted = adapt_opencl_ir(compile_to_ir(program, toolchain, scratch.path()));
  const std::string ptx =
      without_stray_lines(compile_ir(program, toolchain, scratch.path(), adapted.ir));
  const ptx::Module module = ptx::parse(ptx, "Clang's PTX");

  Compilation compilation{.inputs = files_read(scratch.path())};
  Unit& unit = compilation.unit;
  unit.kernels = kernels_of(module);
  complete_signatures(adapted, module, unit);
  unit.ptx = with_file_paths(with_missing_functions_trapping(ptx), module.files);
  unit.system_folders = folders_holding(compilation.inputs, {"/opencl-c-base.h"});
  return compilation;
}

}  // namespace kc
