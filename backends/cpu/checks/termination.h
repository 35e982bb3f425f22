#pragma once

#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Reports a kernel that does not run to its end: an assertion, a trap or an endless loop.
class TerminationCheck : public Observer {
 public:
  explicit TerminationCheck(Report& report) : report_(report), names_(report.names()) {}

  void on_halt(const Halt& halt) override;

 private:
  void report_hang(const Halt& halt);

  Report& report_;
  const Names& names_;
};

}  // namespace kc::cpu
