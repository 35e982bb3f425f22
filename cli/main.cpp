#include <kernelcheck/error.h>
#include <kernelcheck/options.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "cli/commands.h"
#include "cli/printer.h"

namespace kc::cli {
namespace {

void add_json_flag(CLI::App& app) {
  app.add_flag("--json")->description("Print one JSON object")->disable_flag_override();
}

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& description) {
  CLI::App* command = app.add_subcommand(name, description);
  add_json_flag(*command);
  return command;
}

/// `names` are those of the enumerators, from the first on.
CLI::Validator by_name(const std::vector<std::string>& names) {
  const CLI::Validator is_name = CLI::IsMember(names);
  return {[=](std::string& text) {
            std::string error = is_name(text);
            if (error.empty())
              text = std::to_string(std::ranges::find(names, text) - names.begin());
            return error;
          },
          is_name.get_description()};
}

void add_source_options(CLI::App& command, SourceRequest& request) {
  const auto repeatable = [&](const char* name, auto& values, const char* meaning) {
    command.add_option(name, values, meaning)->allow_extra_args(false);
  };
  command.add_option("SOURCE", request.files, "A kernel's file, or several to compile as one")
      ->required();
  command.add_option("--entry", request.entry, "Only this kernel, such as 'sum<float, 256>'");
  repeatable("-D", request.defines, "Define a macro");
  repeatable("-I", request.include_paths, "Search a folder for headers");
  repeatable("--option", request.compiler_arguments, "Such as --option=-arch=sm_90");
  repeatable("--flag", request.flags, "An item of CompileOptions::flags, passed on unchanged");
}

void add_backends(CLI::App& app, std::optional<std::string>& resource_file, Report& report) {
  CLI::App* command = add_command(app, "backends", "List the backends and their devices");
  command->add_option("--resources", resource_file, "Write them for ctest --resource-spec-file")
      ->type_name("FILE");
  command->callback([&] { report = list_backends(resource_file); });
}

void add_inspect(CLI::App& app, SourceRequest& request, Report& report) {
  CLI::App* command = add_command(app, "inspect", "List a source's kernels, and what cpu lacks");
  add_source_options(*command, request);
  command->callback([&] { report = inspect(request); });
}

void add_embed(CLI::App& app, EmbedRequest& request, Report& report) {
  CLI::App* command =
      add_command(app, "embed", "Compile a source into a C++ file to link with a test");
  add_source_options(*command, request.source);
  command->add_option("-o,--output", request.output, "The C++ file to write")->required();
  command->add_option("--depfile", request.depfile, "Write the files that it depends on, for make");
  command->callback([&] { report = embed(request); });
}

void add_summary(CLI::App& app, std::vector<std::string>& folders, Report& report) {
  CLI::App* command = add_command(app, "summary", "Say what ran on which backend, from saved logs");
  command->add_option("LOGS", folders, "The folder of KC_LOGS, or that of each shard")->required();
  command->callback([&] { report = summarize(folders); });
}

void add_report(CLI::App& app, ReportRequest& request, Report& report) {
  CLI::App* command =
      add_command(app, "report", "Write an HTML report of saved logs, or of a case");
  command->add_option("INPUT", request.inputs, "Folders of KC_LOGS, or a case file")->required();
  command->add_option("-o,--output", request.output, "kernelcheck-report.html by default");
  command->add_option("--seed", request.seed,
                      "Of a case's random fills and schedule; else KC_SEED");
  command->callback([&] { report = make_report(request); });
}

void add_run(CLI::App& app, RunRequest& request, Report& report) {
  CLI::App* command = add_command(app, "run", "Run a case file and report its findings");
  command->add_option("CASE", request.case_file, "A call, as JSON")->required();
  command->add_option("--backend", request.backend,
                      "Such as opencl, cuda:1 or auto; cpu by default");
  command->add_option("--seed", request.seed, "Of random fills and the schedule; else KC_SEED");
  command->add_option("--save", request.save_folder, "Write each output to DIR/NAME.npy")
      ->type_name("DIR");
  command->callback([&] { report = run(request); });
}

void add_analyze(CLI::App& app, AnalyzeRequest& request, Report& report) {
  CLI::App* command = add_command(app, "analyze", "Count a case's sectors and bank conflicts");
  command->add_option("CASE", request.case_file, "A call, as JSON")->required();
  command->add_option("--backend", request.backend, "Also time it there, for its bandwidth");
  command->add_option("--seed", request.seed, "Of random fills and the schedule; else KC_SEED");
  command->callback([&] { report = analyze(request); });
}

void add_validate(CLI::App& app, ValidateRequest& request, Report& report) {
  CLI::App* command =
      add_command(app, "validate", "Check that backends agree on a case, and that it repeats");
  command->add_option("CASE", request.case_file, "A call, as JSON")->required();
  command->add_option("--seed", request.seed, "Of random fills and the schedules; else KC_SEED");
  command->add_option("--runs", request.runs, "On each backend; 10 by default")
      ->check(CLI::Range(2, 1'000'000));
  command->add_option("--rtol", request.rtol, "Relative tolerance; by default, the element type's");
  command->add_option("--atol", request.atol, "Absolute tolerance");
  command->add_flag("--equal-nan", request.equal_nan, "Let a NaN agree with a NaN");
  command
      ->add_option("--determinism", request.determinism, "How repeats must match; exact by default")
      ->check(CLI::IsMember({"exact", "tolerance"}));
  command->callback([&] { report = validate(request); });
}

void add_trace(CLI::App& app, TraceCommand& request, Report& report) {
  CLI::App* command = add_command(app, "trace", "Show what the threads of a case compute");
  const auto repeatable = [&](const char* name, auto& values, const char* meaning) {
    command->add_option(name, values, meaning)->allow_extra_args(false);
  };
  command->add_option("CASE", request.case_file, "A call, as JSON")->required();
  command->add_option("--backend", request.backend, "As for run");
  command->add_option("--seed", request.seed, "As for run");
  command->add_option("--block", request.block, "Only this block, such as 3 or 1,2");
  command->add_option("--thread", request.thread, "Only this thread of each block");
  repeatable("--point", request.points, "A KC_TRACE point; all of them, if nothing is named");
  repeatable("--line", request.lines, "On cpu: the accesses of LINE or FILE:LINE");
  command->add_flag("--shared", request.shared, "On cpu: shared memory at each barrier");
  repeatable("--writer", request.writers, "On cpu: who writes an element, such as 'c[3,5]'");
  command->add_option("--type", request.type, "Of shared memory, such as f32; else hexadecimal");
  command->add_option("--max-records", request.max_records, "Drop the records past this many");
  command->add_option("--stage", request.stage, "Of a pipeline");
  command->callback([&] { report = trace(request); });
}

/// Adds the options that only some strategies take, each with the names of those.
std::vector<std::pair<CLI::Option*, std::string>> add_strategy_options(CLI::App& command,
                                                                       CompareRequest& request) {
  std::vector<std::pair<CLI::Option*, std::string>> options;
  std::string takers;
  const auto option = [&](const char* name, auto& value, const char* meaning) {
    return options
        .emplace_back(command.add_option(name, value, meaning)->group("For " + takers), takers)
        .first;
  };
  const auto flag = [&](const char* name, bool& value, const char* meaning) {
    options.emplace_back(command.add_flag(name, value, meaning)->group("For " + takers), takers);
  };
  Tolerance& tolerance = request.tolerance;
  takers = "tolerance";
  option("--rtol", tolerance.rtol, "Relative bound; by default, the element type's");
  option("--atol", tolerance.atol, "Absolute bound");
  option("--ulps", tolerance.ulps, "Bound in steps of ACTUAL's type");
  option("--magnitude", request.magnitude, "A .npy file of the size of each element's terms");
  option("--outliers", tolerance.outliers, "The share that may be further off, such as 0.001");
  option("--infinities", tolerance.infinities, "must_match by default")
      ->transform(by_name({"must_match", "may_overflow", "forbidden"}));
  flag("--flush-subnormals", tolerance.flush_subnormals, "Accept any error between subnormals");
  takers = "tolerance or exact";
  flag("--equal-nan", tolerance.equal_nan, "Accept a NaN where one is expected");
  flag("--signed-zeros", tolerance.signed_zeros, "Tell -0 from +0");
  takers = "exact";
  flag("--bitwise", request.bitwise, "Compare bits, not values");
  takers = "tolerance or statistical";
  flag("--zeros-may-pass", tolerance.zeros_may_pass, "Accept bounds that all zeros would pass");
  takers = "statistical";
  option("--rmse", request.limits.rmse, "Most root mean square error");
  option("--nmse", request.limits.nmse, "Most normalised mean square error");
  option("--cosine", request.limits.cosine, "Least cosine similarity");
  option("--bias", request.limits.bias, "Most mean error, either way");
  takers = "distribution";
  option("--false-alarm", request.distribution.false_alarm, "1e-6 by default");
  option("--smallest-difference", request.distribution.smallest_difference,
         "That the samples must be able to show; 0.1 by default");
  return options;
}

void add_compare(CLI::App& app, CompareRequest& request, Report& report) {
  CLI::App* command = add_command(app, "compare", "Compare two .npy files");
  command->add_option("ACTUAL", request.actual, "A .npy file")->required();
  command->add_option("EXPECTED", request.expected, "A .npy file")->required();
  command->add_option("--strategy", request.strategy, "tolerance by default")
      ->check(CLI::IsMember({"exact", "tolerance", "statistical", "distribution"}));
  command->add_option("--type", request.type, "What ACTUAL was before it was widened for NumPy")
      ->transform(by_name({"e4m3", "e5m2", "f16", "bf16", "f32"}));
  command->callback([&, options = add_strategy_options(*command, request)] {
    for (const auto& [option, takers] : options) {
      if (option->empty() || takers.find(request.strategy) != std::string::npos) continue;
      throw std::invalid_argument(option->get_name() + " is for --strategy " + takers + ", not " +
                                  request.strategy);
    }
    report = compare(request);
  });
}

bool wants_json(int argc, char** argv) {
  if (std::find(argv, argv + argc, std::string_view("--json")) != argv + argc) return true;
  try {
    return Options::current().format == Format::json;
  } catch (const Error&) {
    return false;  // A subcommand that needs the options reports it.
  }
}

Report follow_command_line(int argc, char** argv) {
  CLI::App app("Checks GPU kernels, with or without a GPU.", "kernelcheck");
  app.footer("Exit status: 0 passed, 1 a check failed, 2 could not run.");
  app.set_version_flag("--version", KC_VERSION);
  add_json_flag(app);
  app.require_subcommand(0, 1);

  Report report;
  std::optional<std::string> resource_file;
  SourceRequest inspect_request;
  EmbedRequest embed_request;
  std::vector<std::string> log_folders;
  ReportRequest report_request;
  RunRequest run_request;
  ValidateRequest validate_request;
  AnalyzeRequest analyze_request;
  TraceCommand trace_command;
  CompareRequest compare_request;
  add_backends(app, resource_file, report);
  add_inspect(app, inspect_request, report);
  add_embed(app, embed_request, report);
  add_report(app, report_request, report);
  add_summary(app, log_folders, report);
  add_run(app, run_request, report);
  add_validate(app, validate_request, report);
  add_analyze(app, analyze_request, report);
  add_trace(app, trace_command, report);
  add_compare(app, compare_request, report);
  try {
    app.parse(argc, argv);
    // Left to CLI11, this would hide the name of a mistyped subcommand.
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::CallForHelp&) {
    return {.json = {{"help", app.help()}}, .text = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.json = {{"version", KC_VERSION}}, .text = "kernelcheck " KC_VERSION "\n"};
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(std::string(error.what()) + "; see kernelcheck --help");
  }
  return report;
}

}  // namespace
}  // namespace kc::cli

// NOLINTNEXTLINE(bugprone-exception-escape): printing throws only when memory has run out.
int main(int argc, char** argv) {
  // Known before the parse, since a command line that does not parse is reported in JSON too.
  const kc::cli::Printer printer(kc::cli::wants_json(argc, argv));
  try {
    return printer.print(kc::cli::follow_command_line(argc, argv));
  } catch (const std::bad_alloc&) {
    return printer.print_error("out of memory; test a smaller size");
  } catch (const std::exception& error) {
    return printer.print_error(error.what());
  }
}
