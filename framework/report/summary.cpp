#include "framework/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "framework/compile/text.h"

namespace kc::report {
namespace {

constexpr std::size_t kMostReasons = 3;

/// Without the names of kernels and files where they do not matter, so that like reasons add up.
std::string reason_for_skip(const Json& record) {
  const Json& messages = record.at("messages");
  const std::string message = messages.empty() ? "" : messages.back().value("text", "");
  std::string_view reason = text::between(message, "", "\n");
  if (text::contains(reason, ", and the kernel has only "))
    return "the kernel has no source in a language that it runs";
  if (reason.starts_with(record.value("backend", "") + " cannot run "))
    reason = text::between(reason, ": ", "\n");
  return reason.empty() ? "no reason was given" : std::string(reason);
}

struct BackendTally {
  std::map<std::string, int> by_status;
  std::set<std::string> devices;
  std::map<std::string, int> skips;      ///< Tests, by reason.
  std::map<std::string, int> omissions;  ///< Tests that ran without some part, by that part.

  void add(const Json& record) {
    ++by_status[record.at("status")];
    const Json properties = record.value("properties", Json::object());
    if (const std::string device = properties.value("device", ""); !device.empty())
      devices.insert(device);
    const auto add_omissions = [&](const char* key, fmt::format_string<std::string_view&> form) {
      const std::string lines = properties.value(key, "");
      for (std::string_view line : text::split(lines, '\n')) {
        if (!line.empty()) ++omissions[fmt::format(form, line)];
      }
    };
    if (record.at("status") == "skipped") {
      ++skips[reason_for_skip(record)];
      return;
    }
    add_omissions("not_run", "{}");
    add_omissions("not_judged", "the test's matchers did not see the outputs of {}");
    add_omissions("checks_off", "the {} check is off");
  }
};

Json commonest_first(const std::map<std::string, int>& tests_by_reason) {
  std::vector<std::pair<std::string, int>> sorted(tests_by_reason.begin(), tests_by_reason.end());
  std::ranges::stable_sort(sorted, std::greater{}, &std::pair<std::string, int>::second);
  Json reasons = Json::array();
  for (const auto& [reason, tests] : sorted)
    reasons.push_back({{"reason", reason}, {"tests", tests}});
  return reasons;
}

std::string label_of(const Json& backend) {
  const std::string name = backend.at("name");
  return name.empty() ? "other" : name;
}

std::string reasons_text(const Json& summary, const char* key, std::string_view heading) {
  std::string lines;
  for (const Json& backend : summary.at("backends")) {
    const Json& reasons = backend.at(key);
    for (std::size_t i = 0; i < std::min(reasons.size(), kMostReasons); ++i) {
      const int tests = reasons[i].at("tests");
      lines += fmt::format("  {}, {} test{}: {}\n", label_of(backend), tests, tests == 1 ? "" : "s",
                           reasons[i].at("reason").get<std::string>());
    }
    if (reasons.size() > kMostReasons) {
      lines += fmt::format("  {}: and {} more\n", label_of(backend), reasons.size() - kMostReasons);
    }
  }
  return lines.empty() ? lines : fmt::format("{}:\n{}", heading, lines);
}

}  // namespace

Json summary_of(const std::vector<Json>& records) {
  std::map<std::string, BackendTally> tallies;
  Json summary{{"passed", 0},
               {"failed", 0},
               {"skipped", 0},
               {"backends", Json::array()},
               {"failed_tests", Json::array()}};
  for (const Json& record : records) {
    tallies[record.at("backend")].add(record);
    Json& total = summary.at(record.at("status").get<std::string>());
    total = total.get<int>() + 1;
    if (record.at("status") == "failed") summary["failed_tests"].push_back(record.at("name"));
  }
  for (auto& [name, tally] : tallies) {
    summary["backends"].push_back({{"name", name},
                                   {"passed", tally.by_status["passed"]},
                                   {"failed", tally.by_status["failed"]},
                                   {"skipped", tally.by_status["skipped"]},
                                   {"devices", tally.devices},
                                   {"skips", commonest_first(tally.skips)},
                                   {"omissions", commonest_first(tally.omissions)}});
  }
  return summary;
}

std::string summary_text(const Json& summary) {
  std::string lines = "Backend  Passed  Failed  Skipped  Device\n";
  for (const Json& backend : summary.at("backends")) {
    const std::vector<std::string> devices = backend.at("devices");
    lines +=
        text::trim(fmt::format("{:<8} {:>6}  {:>6}  {:>7}  {}", label_of(backend),
                               backend.at("passed").get<int>(), backend.at("failed").get<int>(),
                               backend.at("skipped").get<int>(), fmt::join(devices, "; ")));
    lines += '\n';
  }
  return lines + reasons_text(summary, "skips", "Skipped") +
         reasons_text(summary, "omissions", "Ran in part");
}

}  // namespace kc::report
