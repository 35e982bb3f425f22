#pragma once

#include <vector>

#include "backends/cpu/checks/definedness/register_shadow.h"

namespace kc::cpu {

/// Follows undefined values through registers, bit by bit, and reports one that decides a branch or
/// forms an address. It watches a warp's ops only while one of its registers holds such a value.
class RegisterCheck : public Observer {
 public:
  RegisterCheck(const Machine& machine, Report& report) : code_(machine.code()), origins_(report) {}

  void on_block_start(Block& block) override;
  void on_step(Warp& warp, const Op& op) override;

  /// In every bit, and with no more of an origin than a variable that was never set has.
  void undefine_outputs(const Warp& warp, const Op& op, LaneMask lanes);
  RegisterShadow& registers_of(const Warp& warp) { return seats_[warp.block->seat][warp.index]; }

 protected:
  /// What following undefined lanes through an op takes from the instruction budget.
  static constexpr std::uint64_t kCostOfFollowing = 32;

  Origins& origins() { return origins_; }

 private:
  void require_defined(const Warp& warp, const Op& op, Register source, std::string_view use);
  void step_per_lane(const Warp& warp, const Op& op);
  void step_collective(const Warp& warp, const Op& op);

  const Code& code_;
  Origins origins_;
  std::vector<std::vector<RegisterShadow>> seats_;
};

}  // namespace kc::cpu
