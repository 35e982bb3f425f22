#include "framework/compile/builtin_bitcode.h"

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include "framework/compile/cache.h"
#include "framework/compile/files.h"
#include "framework/compile/opencl_clang.h"
#include "framework/compile/preprocessor.h"

namespace kc {
namespace {

std::string cached_builtins(BuiltinLibrary library, const Toolchain& toolchain,
                            const std::string& key) {
  const CacheSlot slot(std::filesystem::path("builtins") / key);
  if (std::optional<std::string> bitcode = slot.read()) return *std::move(bitcode);
  auto [bitcode, log] = compile_builtins(library, toolchain);
  if (!bitcode) {
    throw Unavailable(
        fmt::format("{} cannot compile OpenCL C to PTX; set KC_CLANG to Clang 19:\n{}",
                    toolchain.compiler, user_log(log)));
  }
  slot.write(*bitcode);
  return *std::move(bitcode);
}

}  // namespace

std::string provide_builtins(BuiltinLibrary library, const Toolchain& toolchain,
                             const std::filesystem::path& folder) {
  std::string name = fmt::format("builtins{}.bc", static_cast<int>(library));
  const std::string key = builtins_key(library, toolchain);
  if (const std::string_view embedded = embedded_builtins(key); !embedded.empty()) {
    write_file(folder / name, embedded);
  } else {
    write_file(folder / name, cached_builtins(library, toolchain, key));
  }
  return name;
}

}  // namespace kc
