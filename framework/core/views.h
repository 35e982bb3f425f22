#pragma once

#include <kernelcheck/layout.h>

#include <cstdint>
#include <optional>

namespace kc {

/// The size of the smallest storage that holds the layout. Unset when no storage could, as when
/// it reaches below position zero.
std::optional<std::int64_t> elements_needed(const Layout& layout);

}  // namespace kc
