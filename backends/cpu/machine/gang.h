#pragma once

#include "backends/cpu/machine/warp.h"

/// A gang is a warp and its followers: warps of one block that are at the same op, and execute it
/// in one dispatch. A warp on its own is a gang of one.
namespace kc::cpu {

/// More would push their busy registers out of the fastest cache.
inline constexpr std::size_t kMostInGang = 8;

/// `for (Warp& warp : EachWarp(lead))`.
class EachWarp {
 public:
  explicit constexpr EachWarp(Warp& lead) : warp_(&lead) {}

  constexpr EachWarp begin() const { return *this; }
  static constexpr std::nullptr_t end() { return nullptr; }
  constexpr Warp& operator*() const { return *warp_; }
  constexpr void operator++() { warp_ = warp_->follower; }
  constexpr bool operator==(std::nullptr_t) const { return warp_ == nullptr; }

 private:
  Warp* warp_;
};

/// Calls `step(warp)`, which returns as a `Handler` does, for each warp. If they part ways, it
/// returns null, and each has its own op in `next`.
template <class Step>
[[gnu::always_inline]] inline const Op* step_each_warp(Warp& lead, Step step) {
  const Op* first = nullptr;
  bool is_together = true;
  for (Warp& warp : EachWarp(lead)) {
    const Op* const next = warp.next = step(warp);
    if (&warp == &lead) first = next;
    is_together &= next == first;
  }
  return is_together ? first : nullptr;
}

}  // namespace kc::cpu
