#include "selftests/benchmarks/child.h"

#include <fmt/format.h>

#include "framework/compile/files.h"
#include "framework/compile/process.h"
#include "framework/core/fail.h"

namespace kc::benchmarks {
namespace {

constexpr const char* kReport = "report";

}  // namespace

std::string run_child(const Words& launcher, const Words& arguments) {
  Words command{"/usr/bin/env"};
  command.insert(command.end(), launcher.begin(), launcher.end());
  command.push_back(std::filesystem::canonical("/proc/self/exe"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ScratchFolder folder;
  const ProcessResult child = run_process(command, folder.path());
  if (!child.succeeded || !child.output.empty()) {
    fail("`{}` failed:\n{}", fmt::join(command, " "), child.output);
  }
  return read_file(folder.path() / kReport).value();
}

void report_to_parent(const std::string& text) { write_file(kReport, text); }

}  // namespace kc::benchmarks
