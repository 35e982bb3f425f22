#pragma once

#include <string>
#include <vector>

namespace kc::benchmarks {

using Words = std::vector<std::string>;

/// Runs `env LAUNCHER... THIS_PROGRAM ARGUMENTS...` in an empty folder, and returns what it gave to
/// `report_to_parent`. Throws `Error` if it fails or prints, which is how Oclgrind reports a bug.
std::string run_child(const Words& launcher, const Words& arguments);

void report_to_parent(const std::string& text);

}  // namespace kc::benchmarks
