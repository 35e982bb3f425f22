// Runs during the build, and writes the statements of `embedded_builtins`. Compiling the builtins
// takes several times as long as a kernel does, and a CI run often starts with an empty cache.

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <cstdio>

#include "framework/compile/files.h"
#include "framework/compile/opencl_clang.h"
#include "framework/compile/text.h"

namespace kc {
namespace {

// A Clang that is missing or does not work is reported when a test needs it.
std::string statements() try {
  const Toolchain toolchain = find_toolchain(Language::opencl_c);
  std::string lines;
  using enum BuiltinLibrary;
  for (const BuiltinLibrary library : {extras, core, originals}) {
    if (const auto bitcode = compile_builtins(library, toolchain).bitcode) {
      lines +=
          fmt::format("  if (key == \"{}\") return {{{}, {}}};\n", builtins_key(library, toolchain),
                      text::bytes_literal(*bitcode), bitcode->size());
    }
  }
  return lines;
} catch (const Unavailable&) {
  return {};
}

}  // namespace
}  // namespace kc

int main(int argc, char** argv) try {
  if (argc != 2) throw kc::Error("give the file to write");
  kc::write_file(argv[1], kc::statements());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
