#pragma once

#include <kernelcheck/accuracy.h>
#include <kernelcheck/distribution.h>
#include <kernelcheck/runs.h>

#include <optional>
#include <string>
#include <vector>

#include "framework/report/json.h"

namespace kc::cli {

enum class Status { passed = 0, check_failed = 1, could_not_run = 2 };

/// What a subcommand has to say, in both forms. One that cannot run throws instead.
struct Report {
  Status status = Status::passed;
  Json json = Json::object();  ///< Without `success`, which follows from the status.
  std::string text;
};

Report list_backends(const std::optional<std::string>& resource_file);

/// A source and its options, as a command line gives them.
struct SourceRequest {
  std::vector<std::string> files;
  std::string entry;
  std::vector<std::string> defines;
  std::vector<std::string> include_paths;
  std::vector<std::string> compiler_arguments;
  std::vector<std::string> flags;

  Program program() const;
};

Report inspect(const SourceRequest& request);

struct EmbedRequest {
  SourceRequest source;
  std::string output;
  std::optional<std::string> depfile;
};

Report embed(const EmbedRequest& request);

Report summarize(const std::vector<std::string>& folders);

struct ReportRequest {
  std::vector<std::string> inputs;
  std::string output = "kernelcheck-report.html";
  std::optional<std::string> seed;
};

Report make_report(const ReportRequest& request);

struct RunRequest {
  std::string case_file;
  std::string backend = "cpu";
  std::optional<std::string> seed;
  std::optional<std::string> save_folder;
};

Report run(const RunRequest& request);

struct AnalyzeRequest {
  std::string case_file;
  std::string backend = "cpu";
  std::optional<std::string> seed;
};

Report analyze(const AnalyzeRequest& request);

struct ValidateRequest {
  std::string case_file;
  std::optional<std::string> seed;
  int runs = kDefaultRepeats;
  std::optional<double> rtol;
  std::optional<double> atol;
  bool equal_nan = false;
  std::string determinism = "exact";
};

Report validate(const ValidateRequest& request);

struct TraceCommand {
  std::string case_file;
  std::string backend = "cpu";
  std::optional<std::string> seed;
  std::optional<std::string> block;
  std::optional<std::string> thread;
  std::vector<std::string> points;
  std::vector<std::string> lines;
  bool shared = false;
  std::vector<std::string> writers;
  std::optional<std::string> type;
  std::optional<std::int64_t> max_records;
  std::string stage;
};

Report trace(const TraceCommand& command);

struct CompareRequest {
  std::string actual;
  std::string expected;
  std::string strategy = "tolerance";
  std::optional<DType> type;
  bool bitwise = false;
  std::optional<std::string> magnitude;
  Tolerance tolerance;
  ErrorLimits limits;
  DistributionOptions distribution;
};

Report compare(const CompareRequest& request);

}  // namespace kc::cli
