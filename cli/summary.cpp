#include "framework/report/summary.h"

#include "cli/commands.h"
#include "framework/core/fail.h"
#include "framework/report/logs.h"

namespace kc::cli {

Report summarize(const std::vector<std::string>& folders) try {
  Report result{.json = report::summary_of(report::read_records(folders))};
  result.text = report::summary_text(result.json);
  const std::vector<std::string> failed = result.json.at("failed_tests");
  if (!failed.empty()) result.text += fmt::format("Failed:\n  {}\n", fmt::join(failed, "\n  "));
  const bool is_all_skipped = failed.empty() && result.json.at("passed") == 0;
  if (is_all_skipped) result.text += "Every test was skipped, so nothing was checked.\n";
  if (!failed.empty() || is_all_skipped) result.status = Status::check_failed;
  return result;
} catch (const Json::exception& error) {
  fail("a log is damaged: {}", error.what());
}

}  // namespace kc::cli
