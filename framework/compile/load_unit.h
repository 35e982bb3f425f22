#pragma once

#include <kernelcheck/program.h>

#include <chrono>
#include <string>
#include <vector>

#include "framework/compile/stored_unit.h"
#include "framework/compile/toolchain.h"
#include "framework/compile/unit.h"
#include "framework/compile/watched_file.h"

namespace kc {

/// A unit, and what can make it stale while a process runs.
struct LoadedUnit {
  Unit unit;
  std::vector<WatchedFile> user_files;
  Toolchain toolchain;  ///< Empty when no compiler was needed.
  std::string toolchain_version;
  bool has_old_toolchain = false;
  std::chrono::steady_clock::time_point toolchain_seen;
  bool is_settled = true;  ///< False when its files kept changing while it was compiled.

  bool is_current();
};

/// Equal for two programs when they compile to the same unit, if their files have not changed.
std::string unit_identity(const Program& program);

/// From KC_PRECOMPILED; else from the executable, if the source or compiler is missing; else from
/// the disk cache; else from the compiler.
LoadedUnit load_unit(const Program& program);

EmbeddedKernel compile_for_embedding(const Program& program);

}  // namespace kc
