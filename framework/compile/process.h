#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kc {

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs the program at the absolute path `command[0]`, with no shell. `folder` is its working and
/// temporary folder. Throws `Unavailable` when it cannot start.
ProcessResult run_process(std::vector<std::string> command, const std::filesystem::path& folder);

}  // namespace kc
