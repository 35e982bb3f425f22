#include "backends/cpu/checks/races/access_kinds.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

namespace kc::cpu {

std::uint32_t AccessKinds::intern(std::uint32_t site, const Access& access) {
  const OpInfo& info = *access.op->info;
  const bool is_shared = access.array->space == Space::shared;
  const bool is_plain = is_shared && info.ordering.strength == Ordering::Strength::is_volatile;
  const AccessKind kind{.site = site,
                        .role = info.role,
                        .strength = is_plain ? Ordering::Strength::weak : info.ordering.strength,
                        // Any scope includes every thread that can reach shared memory.
                        .scope = is_shared ? Scope::device : info.ordering.scope,
                        .is_tested = info.is_tested || info.ordering.acquires,
                        .is_awaited = info.is_awaited || info.ordering.acquires,
                        .is_async = info.is_async};
  const auto [known, is_new] = numbers_.emplace(kind, kinds_.size());
  if (is_new) kinds_.push_back(kind);
  if (kinds_.size() > kMaxKinds) {
    throw Unsupported(fmt::format("cpu checks at most {} lines that access memory", kMaxKinds));
  }
  return known->second;
}

}  // namespace kc::cpu
