#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kc {

struct ScalarPrintf {
  std::string format;        ///< The definition of its new format.
  std::string instructions;  ///< These take the place of the call.
};

/// Rewrites a call of printf with vectors, which vprintf does not know, as one with their
/// components. `call` is a line of `ir`, and `number` makes the new names unique. Unset when the
/// format is no literal, or does not fit the arguments.
std::optional<ScalarPrintf> without_vectors(std::string_view call, std::string_view ir,
                                            std::size_t number);

}  // namespace kc
