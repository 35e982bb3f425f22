#pragma once

#include <kernelcheck/program.h>

#include <memory>
#include <string>

namespace kc {

class ScratchFolder;

/// A program as an OpenCL driver takes it.
struct OpenClSource {
  /// The defines, then each file under a `#line` that gives its path.
  std::string text;
  /// For clBuildProgram: -cl-kernel-arg-info, include paths, and the rest of `CompileOptions`.
  std::string options;
  /// Links that `options` names in place of folders that it cannot spell. Keep it until the build
  /// ends.
  std::shared_ptr<ScratchFolder> links;
};

/// Reads the program's files. Throws `Error` when one is missing or too large.
OpenClSource opencl_source(const Program& program);

}  // namespace kc
