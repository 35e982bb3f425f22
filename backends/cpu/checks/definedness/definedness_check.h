#pragma once

#include <vector>

#include "backends/cpu/checks/definedness/memory_shadow.h"
#include "backends/cpu/checks/definedness/register_check.h"

namespace kc::cpu {

/// Follows undefined values through memory too, and reports one that is left in an output.
class DefinednessCheck : public RegisterCheck {
 public:
  DefinednessCheck(const Machine& machine, const Call& call, Report& report);

  void on_block_start(Block& block) override;
  void on_access(Warp& warp, const Access& access) override;
  void on_completion() override;

  bool is_all_defined(const Array& global) const { return global_[global.index].is_clean(); }
  std::vector<ByteRange> undefined_bytes(std::size_t buffer) const {
    return global_[machine_.code().variables_in(Space::global).size() + buffer].undefined_bytes();
  }

 private:
  struct Seat {
    std::vector<MemoryShadow> shared;
    std::vector<MemoryShadow> local;
  };

  /// Null for memory that is always defined.
  MemoryShadow* shadow_of(const Warp& warp, const Array& array);
  void load(const Warp& warp, const Access& access, const MemoryShadow& memory, LaneMask dirty);
  void store(const Warp& warp, const Access& access, MemoryShadow& memory);
  void update(const Warp& warp, const Access& access, MemoryShadow& memory);
  Origin origin_in(const MemoryShadow& memory, const Warp& warp, const Access& access, int lane,
                   std::uint64_t offset, std::uint64_t undefined_bits);

  const Machine& machine_;
  const Invocation& invocation_;
  std::vector<MemoryShadow> global_;
  std::vector<Seat> seats_;
};

}  // namespace kc::cpu
