#include "framework/compile/builtin_bitcode.h"

namespace kc {

std::string_view embedded_builtins([[maybe_unused]] std::string_view key) {
#if __has_include("embedded_builtins.inc")
#include "embedded_builtins.inc"
#endif
  return {};
}

}  // namespace kc
