#pragma once

#include <gmock/gmock.h>
#include <kernelcheck/error.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/compile/ptx_kernel.h"
#include "framework/compile/toolchain.h"
#include "framework/ptx/parser.h"

namespace kc {

/// Gives a test a folder of sources, and puts back the environment that it changes.
class CompileTest : public testing::Test {
 protected:
  ~CompileTest() override {
    for (const auto& [name, value] : saved_) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
  }

  void set_variable(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    saved_.try_emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    setenv(name.c_str(), value.c_str(), 1);
  }

  std::string path(const std::string& name) const { return folder_.path() / name; }

  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    write_file(path(name), text);
    return path(name);
  }

  Program program_of(const std::string& name, const std::string& text,
                     const std::string& entry = "k") const {
    return {.language = language_of(name), .files = {{write(name, text)}}, .entry = entry};
  }

  /// Passes without the CUDA Toolkit, which has the only judge.
  void expect_assembles(const PtxKernel& kernel) const {
    if (!KC_TEST_CUDA) return;
    const std::filesystem::path nvcc = find_toolchain(Language::cuda).compiler;
    const ProcessResult result = run_process(
        {nvcc.parent_path() / "ptxas", "-arch=sm_90", write("assembled.ptx", *kernel.module_text)},
        folder_.path());
    EXPECT_TRUE(result.succeeded) << result.output;
  }

 private:
  ScratchFolder folder_;
  std::map<std::string, std::optional<std::string>> saved_;
};

/// The message of the `Exception` that compiling throws.
template <class Exception = Error>
std::string refusal(const Program& program) {
  try {
    compile_to_ptx(program);
  } catch (const Exception& error) {
    return error.what();
  }
  return "it compiled";
}

/// As "path:line", the places of the instructions that start with `opcode`.
inline std::set<std::string> places_of(const PtxKernel& kernel, std::string_view opcode) {
  const ptx::Module module = ptx::parse(kernel.ptx, "PTX");
  std::set<std::string> places;
  for (const ptx::Instruction& instruction : module.find_function(kernel.symbol)->body) {
    if (!instruction.opcode.starts_with(opcode)) continue;
    const ptx::SourceLine& line = module.source_lines.at(instruction.source_line);
    places.insert(module.files.at(line.file) + ':' + std::to_string(line.line));
  }
  return places;
}

/// Each parameter as "type name: kind size element xcomponents", and "const" where it points to
/// that.
inline std::vector<std::string> described(const Signature& signature) {
  constexpr const char* kKinds[] = {"value", "pointer", "local", "untyped"};
  std::vector<std::string> lines;
  for (const Parameter& p : signature.parameters) {
    std::ostringstream line;
    line << p.type_name << ' ' << p.name << ": " << kKinds[static_cast<int>(p.kind)] << ' '
         << p.size;
    if (p.element) line << ' ' << to_string(*p.element);
    if (p.components != 1) line << " x" << p.components;
    if (p.points_to_const) line << " const";
    lines.push_back(line.str());
  }
  return lines;
}

}  // namespace kc
