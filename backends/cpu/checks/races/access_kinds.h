#pragma once

#include <map>
#include <vector>

#include "backends/cpu/checks/races/stamp.h"
#include "backends/cpu/machine/machine.h"

namespace kc::cpu {

/// What a stamp does not say of an access.
struct AccessKind {
  std::uint32_t site;
  Role role;
  Ordering::Strength strength;  ///< Weak for a volatile access to shared memory.
  Scope scope;
  bool is_tested;   ///< The thread acts on the value that it reads.
  bool is_awaited;  ///< It waits for that value, or acquires it.
  bool is_async;

  bool is_strong() const { return strength != Ordering::Strength::weak; }
  bool is_volatile_store() const {
    return role == Role::store && strength == Ordering::Strength::is_volatile;
  }
  /// Whether any access that conflicts with one conflicts with the other.
  bool is_like(const AccessKind& other) const {
    return strength == other.strength && scope == other.scope;
  }
  auto operator<=>(const AccessKind&) const = default;
};

/// Numbers the kinds of access as a launch meets them.
class AccessKinds {
 public:
  explicit AccessKinds(const Code& code) : code_(code), latest_(code.ops.size()) {}

  std::uint32_t number_of(const Warp& warp, const Access& access) {
    Latest& latest = latest_[access.op - code_.ops.data()];
    const std::uint32_t site = warp.site_of(*access.op);
    if (latest.site != site || latest.space != access.array->space) {
      latest = {site, static_cast<std::uint16_t>(intern(site, access)), access.array->space};
    }
    return latest.number;
  }
  const AccessKind& of(Stamp stamp) const { return kinds_[kind_of(stamp)]; }

 private:
  struct Latest {
    std::uint32_t site = 0;
    std::uint16_t number = 0;
    Space space = Space::generic;
  };

  std::uint32_t intern(std::uint32_t site, const Access& access);

  const Code& code_;
  std::vector<Latest> latest_;  ///< By op.
  std::vector<AccessKind> kinds_;
  std::map<AccessKind, std::uint32_t> numbers_;
};

}  // namespace kc::cpu
