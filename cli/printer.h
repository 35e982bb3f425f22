#pragma once

#include <string>

#include "cli/commands.h"

namespace kc::cli {

/// Prints the one report of this process. With `as_json`, whatever else is written to standard
/// output from now on, by a kernel or a driver, goes to standard error.
class Printer {
 public:
  explicit Printer(bool as_json);

  /// These return the exit status.
  int print(const Report& report) const;
  int print_error(const std::string& message) const;

 private:
  bool as_json_;
  int descriptor_;
};

}  // namespace kc::cli
