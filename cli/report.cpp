#include <kernelcheck/execute.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/results.h"
#include "framework/core/fail.h"
#include "framework/report/logs.h"
#include "framework/report/record.h"

namespace kc::cli {
namespace {

Json comparison_of(const std::string& title, const AnyTensor& actual, const AnyTensor& expected,
                   const Tolerance& tolerance) {
  if (actual.type.dtype == structure) return {{"title", title}, {"message", "its bytes differ"}};
  return report::comparison_record(title, actual, expected, tolerance);
}

Json record_of(const Run& run, const report::SourceTexts& texts,
               const std::vector<Expectation>& expectations) {
  const Result& result = run.result;
  const std::string source_and_build = run.label.substr(run.label.find(' ') + 1);
  Json record = report::new_record(run.label, source_and_build, result.backend, result.started_us,
                                   result.timings.kernel_ms);
  record["properties"]["seed"] = std::to_string(run.seed);
  record["launches"].push_back(report::launch_record(result, texts));
  for (const auto& [name, values, tolerance] : expectations) {
    if (!result.error.empty() || meets(result.output(name), {name, values, tolerance}).passed())
      continue;
    record["comparisons"].push_back(comparison_of(name, result.output(name), values, tolerance));
  }
  if (!result.success() || !record["comparisons"].empty()) record["status"] = "failed";
  return record;
}

Json agreement_record(const Runs& runs) {
  const Verdict verdict = judge_agreement(runs);
  Json record =
      report::new_record("agreement", "agreement", "all", runs.all.front().result.started_us, 0);
  record["properties"]["not_run"] = fmt::to_string(fmt::join(runs.not_run, "\n"));
  if (verdict.pairs.empty()) record["status"] = "skipped";
  if (verdict.outputs_differ()) record["status"] = "failed";
  for (const auto& [earlier, later, index] : verdict.pairs) {
    if (!index) continue;
    const Run& first = runs.all[earlier];
    const Output& output = first.result.outputs[*index];
    record["messages"].push_back({{"place", runs.kernel}, {"text", describe(verdict, runs)}});
    record["comparisons"].push_back(comparison_of(
        fmt::format("{} from {}, against {}", output.name, runs.all[later].label, first.label),
        runs.all[later].result.outputs.at(*index).tensor, output.tensor,
        tolerance_for(output, first.result, {})));
    break;
  }
  return record;
}

std::vector<Json> run_case(const ReportRequest& request) {
  Options options = options_with_seed(request.seed);
  options.run.analyzes_memory = true;
  const Call call = read_case(request.inputs[0], options.run.seed);
  const std::vector<Expectation> expectations = read_expectations(request.inputs[0]);
  const Runs runs = execute_everywhere(call, options);
  if (runs.all.empty())
    fail("no backend can run this case:\n  {}", fmt::join(runs.not_run, "\n  "));
  const report::SourceTexts texts = report::texts_in(call);
  std::string checks_off;
  for (const FindingKind kind : options.run.checks_off)
    checks_off += fmt::format("{}\n", to_string(kind));
  std::vector<Json> records;
  for (const Run& run : runs.all) {
    records.push_back(record_of(run, texts, expectations));
    records.back()["properties"]["checks_off"] = checks_off;
  }
  records.push_back(agreement_record(runs));
  return records;
}

}  // namespace

Report make_report(const ReportRequest& request) {
  std::error_code ignored;
  const bool is_of_logs =
      request.inputs.size() > 1 || std::filesystem::is_directory(request.inputs[0], ignored);
  const std::vector<Json> records =
      is_of_logs ? report::read_records(request.inputs) : run_case(request);
  report::write_page(request.output, records);
  const auto failed = std::ranges::count_if(
      records, [](const Json& record) { return record.at("status") == "failed"; });
  Report report{
      .status = failed == 0 ? Status::passed : Status::check_failed,
      .json = {{"file", request.output}, {"tests", records.size()}, {"failed", failed}},
      .text = fmt::format("wrote {}: {} of {} failed\n", request.output, failed, records.size())};
  if (!is_of_logs) note_checks_off(options_with_seed(request.seed).run, report);
  return report;
}

}  // namespace kc::cli
