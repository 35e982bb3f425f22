#pragma once

#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Reports accesses that are outside every array, misaligned, or to read-only memory.
class BoundsCheck : public Observer {
 public:
  explicit BoundsCheck(Report& report) : report_(report), names_(report.names()) {}

  void on_stray_access(Warp& warp, const StrayAccess& stray) override;
  void on_halt(const Halt& halt) override;

 private:
  std::string describe_overrun(const Warp& warp, const StrayAccess& stray) const;
  std::string_view remedy_for(const Warp& warp, const Array& array) const;

  Report& report_;
  const Names& names_;
};

}  // namespace kc::cpu
