#include "framework/report/record.h"

#include <fmt/format.h>
#include <kernelcheck/memory_analysis.h>

#include <algorithm>
#include <map>
#include <set>

#include "framework/analysis/report.h"
#include "framework/compare/error_map.h"
#include "framework/compile/files.h"
#include "framework/compile/text.h"

namespace kc::report {
namespace {

constexpr int kContext = 4;
constexpr std::size_t kMostAccesses = 40;
constexpr std::size_t kLongestLine = 200;

/// By file: the lines at `locations`, and `context` more on each side.
Json excerpts(const std::vector<Location>& locations, int context, const SourceTexts& texts) {
  std::map<std::string, std::set<int>> wanted;
  for (const auto& [file, line] : locations) {
    for (int near = line - context; line > 0 && near <= line + context; ++near)
      wanted[file].insert(near);
  }
  Json all = Json::array();
  for (const auto& [file, numbers] : wanted) {
    const std::string contents =
        texts.contains(file) ? texts.at(file) : read_file(file).value_or("");
    const std::vector<std::string_view> lines = text::split(contents, '\n');
    Json kept = Json::array();
    for (const int number : numbers) {
      if (number < 1 || number > std::ssize(lines) ||
          (number == std::ssize(lines) && lines.back().empty()))
        continue;
      std::string_view line = lines[number - 1];
      if (line.ends_with('\r')) line.remove_suffix(1);
      kept.push_back({{"line", number}, {"text", line.substr(0, kLongestLine)}});
    }
    if (!kept.empty()) all.push_back({{"file", file}, {"lines", std::move(kept)}});
  }
  return all;
}

std::uint64_t waste_of(const AccessSummary& access) {
  return access.global.sectors - access.global.ideal_sectors + access.shared.bank_conflicts;
}

Json access_json(const AccessSummary& access) {
  const auto& [global, shared] = std::tie(access.global, access.shared);
  Json offsets = Json::array();
  for (std::size_t lane = 0; lane < access.example.offsets.size(); ++lane) {
    offsets.push_back(access.example.has_lane(lane) ? Json(access.example.offsets[lane]) : Json());
  }
  return {{"file", access.location.file},
          {"line", access.location.line},
          {"space", to_string(access.space)},
          {"operation", to_string(access.operation)},
          {"arrays", access.arrays},
          {"pattern", to_string(access.pattern)},
          {"counts",
           access.space == MemorySpace::global
               ? fmt::format("{}, {}, {:.1f}% of their bytes used",
                             analysis::counted(global.requests, "request"),
                             analysis::counted(global.sectors, "sector"), 100 * global.efficiency())
               : fmt::format("{}, {}, {}", analysis::counted(shared.requests, "request"),
                             analysis::counted(shared.wavefronts, "wavefront"),
                             analysis::counted(shared.bank_conflicts, "bank conflict"))},
          {"is_wasteful", waste_of(access) > 0},
          {"size", access.example.size},
          {"offsets", std::move(offsets)}};
}

Json analysis_json(const StageAnalysis& of_stage, const SourceTexts& texts) {
  const MemoryAnalysis& analysis = *of_stage.analysis;
  std::vector<const AccessSummary*> shown;
  shown.reserve(analysis.accesses.size());
  for (const AccessSummary& access : analysis.accesses) shown.push_back(&access);
  std::ranges::sort(
      shown, {}, [](const AccessSummary* access) { return std::pair(~waste_of(*access), access); });
  shown.resize(std::min(shown.size(), kMostAccesses));
  std::ranges::sort(shown);

  Json json{
      {"name", of_stage.stage.empty() ? analysis.source : of_stage.stage + ", " + analysis.source},
      {"advice", Json::array()},
      {"accesses", Json::array()},
      {"left_out", analysis.accesses.size() - shown.size()}};
  for (const Advice& advice : analysis.advice)
    json["advice"].push_back(fmt::format("line {}: {}", advice.location.line, advice.message));
  std::vector<Location> lines;
  for (const AccessSummary* access : shown) {
    json["accesses"].push_back(access_json(*access));
    lines.push_back(access->location);
  }
  json["source"] = excerpts(lines, 0, texts);
  return json;
}

}  // namespace

SourceTexts texts_in(const Call& call) {
  SourceTexts texts;
  for (const Invocation* invocation : invocations_in(call)) {
    for (const auto& [path, text] : invocation->program.files) {
      if (text) texts.emplace(path, *text);
    }
  }
  return texts;
}

Json new_record(const std::string& name, const std::string& test, const std::string& backend,
                std::int64_t started_us, double ms) {
  return {{"version", 1},
          {"name", name},
          {"test", test},
          {"backend", backend},
          {"status", "passed"},
          {"started_us", started_us},
          {"ms", ms},
          {"properties", Json::object()},
          {"messages", Json::array()},
          {"launches", Json::array()},
          {"comparisons", Json::array()}};
}

Json launch_record(const Result& result, const SourceTexts& texts) {
  Json json = result_json(result);
  json.erase("outputs");
  for (std::size_t i = 0; i < result.findings.size(); ++i) {
    json["findings"][i]["source"] = excerpts(result.findings[i].locations, kContext, texts);
  }
  json["memory"] = Json::array();
  for (const StageAnalysis& analysis : analyses_in(result))
    json["memory"].push_back(analysis_json(analysis, texts));
  return json;
}

Json comparison_record(const std::string& title, const AnyTensor& actual, const AnyTensor& expected,
                       const Tolerance& tolerance) {
  const Comparison comparison = compare_close(actual, expected, tolerance);
  Json json{{"title", title}, {"shape", actual.shape().extents()}};
  json.update(comparison_json(comparison));
  if (comparison.worst.empty()) return json;
  const ErrorMap map = map_errors(actual, expected, tolerance);
  json["map"] = {{"width", map.width},
                 {"height", map.height},
                 {"cell_width", map.cell_width},
                 {"cell_height", map.cell_height},
                 {"rows", map.rows}};
  return json;
}

}  // namespace kc::report
