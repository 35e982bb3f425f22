#include "framework/report/page.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <set>

#include "framework/compile/text.h"
#include "framework/report/drawings.h"
#include "framework/report/style.h"

namespace kc::report {
namespace {

std::string duration(double ms) {
  if (ms == 0) return "<1 ms";  // GoogleTest counts whole ones.
  return ms >= 1000 ? fmt::format("{:.1f} s", ms / 1000) : fmt::format("{:.3g} ms", ms);
}

std::string time_of(std::int64_t microseconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}",
                     fmt::gmtime(static_cast<std::time_t>(microseconds / 1'000'000)));
}

Html short_path(const std::string& path) {
  return html(R"(<span title="{}">{}</span>)", path, path.substr(path.rfind('/') + 1));
}

/// What a finding's nth location is to it.
const char* role_of(const Json& finding, std::size_t place) {
  if (place == 0) return "here";
  if (place == 1 && finding.at("kind") == "data-race") return "races with this";
  return place == 1 && finding.at("kind") == "uninitialized-read" ? "comes from here" : "related";
}

Html annotated_source(const Json& finding) {
  Html tables;
  const Json& locations = finding.at("locations");
  for (const Json& excerpt : finding.at("source")) {
    Html rows;
    int previous = 0;
    for (const Json& line : excerpt.at("lines")) {
      const int number = line.at("line");
      const auto at = std::find(locations.begin(), locations.end(),
                                Json{{"file", excerpt.at("file")}, {"line", number}});
      const bool is_marked = at != locations.end();
      rows +=
          html(R"(<tr class="{} {}"><th>{}</th><td>{}{}</td></tr>)", is_marked ? "marked" : "",
               previous != 0 && number > previous + 1 ? "apart" : "", number,
               is_marked ? html("<em>{}</em>", role_of(finding, at - locations.begin())) : Html(),
               line.at("text"));
      previous = number;
    }
    tables += html(R"(<table class="source"><caption>{}</caption>{}</table>)",
                   short_path(excerpt.at("file")), rows);
  }
  return tables;
}

Json text_of_line(const Json& excerpts, const Json& access) {
  for (const Json& excerpt : excerpts) {
    for (const Json& line : excerpt.at("lines")) {
      if (excerpt.at("file") == access.at("file") && line.at("line") == access.at("line"))
        return line.at("text");
    }
  }
  return "";
}

Html memory_section(const Json& analysis) {
  Html section;
  for (const Json& advice : analysis.at("advice"))
    section += html(R"(<div class="advice">{}</div>)", advice);
  for (const Json& access : analysis.at("accesses")) {
    const std::vector<std::string> arrays = access.at("arrays");
    section += html(
        R"(<div class="beside access"><div><pre>{}:{}  {}</pre><span class="{}">{} {} of {}: {}</span><p>{}</p></div>{}</div>)",
        short_path(access.at("file")), access.at("line"),
        boost::trim_copy(text_of_line(analysis.at("source"), access).get<std::string>()),
        access.at("is_wasteful").get<bool>() ? "failed" : "", access.at("space"),
        access.at("operation"), fmt::to_string(fmt::join(arrays, ", ")), access.at("pattern"),
        access.at("counts"), lanes_drawing(access));
  }
  if (analysis.at("left_out") > 0)
    section += html("<p>and {} accesses that waste less</p>", analysis.at("left_out"));
  return section.empty() ? section
                         : html("<h3>Memory accesses of {}</h3>{}", analysis.at("name"), section);
}

Html launch_section(const Json& launch) {
  const std::vector<std::string> sources = launch.at("sources");
  const int count = launch.value("count", 1);
  Html section = html(
      "<h3>{} ({}) on {}</h3><p>{}; {} in {} launch{}</p>", launch.at("kernel"),
      fmt::to_string(fmt::join(sources, ", ")), launch.at("backend"), launch.at("device"),
      duration(launch.value("total_kernel_ms", launch.at("timings").at("kernel_ms").get<double>())),
      count, count == 1 ? "" : "es");
  for (const Json& finding : launch.at("findings")) {
    section += html(
        R"(<div class="beside"><div><div class="failed">{}{}</div><pre>{}</pre></div><div>{}</div></div>)",
        finding.at("kind"),
        finding.at("count") > 1 ? html(", {} times", finding.at("count")) : Html(),
        finding.at("message"), annotated_source(finding));
  }
  return section;
}

/// Whether a message of GoogleTest's ends with a finding or comparison, and so adds little to it.
bool is_shown_above(const Json& record, const std::string& message) {
  const auto ends_it = [&](const Json& part) {
    return message.ends_with(part.at("message").get<std::string>());
  };
  const auto has_finding = [&](const Json& launch) {
    return std::ranges::any_of(launch.at("findings"), ends_it);
  };
  return std::ranges::any_of(record.at("comparisons"), ends_it) ||
         std::ranges::any_of(record.at("launches"), has_finding);
}

std::string property_of(const Json& record, const char* key) {
  return record.value("properties", Json::object()).value(key, "");
}

Html checks_off_notice(const std::vector<Json>& records) {
  std::set<std::string> kinds;
  for (const Json& record : records) {
    const std::string lines = property_of(record, "checks_off");
    for (const std::string_view kind : text::split(lines, '\n')) {
      if (!kind.empty()) kinds.emplace(kind);
    }
  }
  if (kinds.empty()) return {};
  return html(R"(<p class="failed">Checks that were off: {}</p>)",
              fmt::to_string(fmt::join(kinds, ", ")));
}

Html details_of(const Json& record, std::size_t number, bool is_open) {
  Html body;
  Html memory;
  for (const auto& [key, label] : {std::pair("seed", "Seed"), std::pair("checks_off", "Checks off"),
                                   std::pair("not_run", "Not run")}) {
    if (const std::string value = property_of(record, key); !value.empty())
      body += html("<pre>{}: {}</pre>", label, value);
  }
  for (const Json& launch : record.at("launches")) body += launch_section(launch);
  for (const Json& comparison : record.at("comparisons")) {
    body += html(R"(<h3>{}</h3><div class="beside"><pre>{}</pre>{}</div>)", comparison.at("title"),
                 comparison.at("message"), heat_map(comparison));
  }
  for (const Json& launch : record.at("launches")) {
    for (const Json& analysis : launch.at("memory")) memory += memory_section(analysis);
  }
  for (const Json& message : record.at("messages")) {
    body += html(R"(<details class="message"{}><summary>{}</summary><pre>{}</pre></details>)",
                 is_shown_above(record, message.at("text")) ? "" : " open",
                 short_path(message.at("place")), message.at("text"));
  }
  body += memory;
  if (body.empty()) return {};
  return html(R"(<details id="t{}"{}><summary>{} <span class="{}">{}</span></summary>{}</details>)",
              number, is_open ? " open" : "", record.at("name"), record.at("status"),
              record.at("status"), body);
}

/// A row for each test, with those that failed first, and a column for each backend.
Html overview(const std::vector<Json>& records, const std::vector<Html>& details) {
  std::set<std::string> backends;
  std::set<std::string> failing;
  std::map<std::string, std::map<std::string, Html>> cells;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Json& record = records[i];
    const Json& status = record.at("status");
    backends.insert(record.at("backend").get<std::string>());
    if (status == "failed") failing.insert(record.at("test").get<std::string>());
    const Html word =
        details[i].empty() ? html("{}", status) : html(R"(<a href="#t{}">{}</a>)", i, status);
    // Several programs or machines may have run a test of this name.
    cells[record.at("test")][record.at("backend")] +=
        html(R"(<div><span class="{}">{}</span> <span class="skipped">{}</span></div>)", status,
             word, status == "skipped" ? "" : duration(record.at("ms")));
  }
  Html head;
  for (const std::string& backend : backends)
    head += html("<th>{}</th>", backend.empty() ? "no backend" : backend);
  Html first;
  Html rest;
  for (auto& [test, by_backend] : cells) {
    Html row;
    for (const std::string& backend : backends) row += html("<td>{}</td>", by_backend[backend]);
    (failing.contains(test) ? first : rest) += html("<tr><td>{}</td>{}</tr>", test, row);
  }
  return html(R"(<table class="grid"><tr><th>Test</th>{}</tr>{}{}</table>)", head, first, rest);
}

}  // namespace

std::string page_of(const std::vector<Json>& records) {
  constexpr std::size_t kMostOpen = 6;
  std::vector<Html> details;
  std::map<std::string, int> counts;
  std::set<std::int64_t> times;
  Html failed;
  Html others;
  for (const Json& record : records) {
    details.push_back(details_of(record, details.size(),
                                 record.at("status") == "failed" || records.size() <= kMostOpen));
    (record.at("status") == "failed" ? failed : others) += details.back();
    ++counts[record.at("status")];
    if (record.at("started_us") != 0) times.insert(record.at("started_us").get<std::int64_t>());
  }
  const std::string totals = fmt::format("{} failed, {} passed, {} skipped", counts["failed"],
                                         counts["passed"], counts["skipped"]);
  const std::string when =
      times.empty()
          ? ""
          : fmt::format(", from {} to {} UTC", time_of(*times.begin()), time_of(*times.rbegin()));
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kernelcheck: {0}</title><style>{1}</style></head>
<body><h1>kernelcheck</h1><p id="totals">{0}{2}</p>{6}
{3}
{4}{5}
</body></html>
)",
              totals, html(kStyle), when, overview(records, details), failed, others,
              checks_off_notice(records))
      .markup();
}

}  // namespace kc::report
