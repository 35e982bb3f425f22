#include <kernelcheck/execute.h>

#include <algorithm>

#include "backends/run_collector.h"
#include "backends/selection.h"
#include "framework/compile/ptx_kernel.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

// Unoptimised code takes about so many times the instructions to make the same progress.
constexpr std::uint64_t kUnoptimisedSlowdown = 32;

struct Participant {
  Device* device;
  std::string name;  ///< Such as "opencl" or "cuda:1".
  std::vector<ReadySource> sources;
};

std::optional<Participant> enlist(const DeviceChoice& choice, const Selection& selection,
                                  const Call& call, Runs& runs) {
  const std::string name =
      choice.index == 0 ? choice.backend : fmt::format("{}:{}", choice.backend, choice.index);
  Device* device = nullptr;
  try {
    device = &selection.open(choice.backend);
  } catch (const Unavailable& absent) {
    runs.not_run.push_back(fmt::format("{}: {}", name, absent.what()));
    return std::nullopt;
  }
  Plan plan = make_plan(*device, call, Sources::all);
  for (const std::string& reason : plan.not_run) {
    if (selection.is_required(choice.backend)) {
      fail("KC_REQUIRE names {}, which cannot run {}", choice.backend, reason);
    }
    runs.not_run.push_back(fmt::format("{} {}", name, reason));
  }
  if (plan.ready.empty() && plan.not_run.empty()) {
    runs.not_run.push_back(why_nothing_runs(device->info(), plan));
  }
  return Participant{device, name, std::move(plan.ready)};
}

bool is_unoptimised(const Program& program) {
  const bool by_default = program.language == Language::cuda && program.options.debug_info;
  return program.options.optimization ? program.options.optimization == 0 : by_default;
}

// Nothing where there is none: PTX is built already, and flags can override the level.
std::optional<ReadySource> other_build(Device& device, ReadySource source) {
  bool differs = false;
  for (std::size_t i = 0; i < source.steps.size(); ++i) {
    Program& program = source.steps[i].invocation.program;
    if (program.language == Language::ptx) continue;
    const std::shared_ptr<const PtxKernel> given = compile_to_ptx(program);
    program.options.optimization = is_unoptimised(program) ? 3 : 0;
    source.compile_ms[i] = prepare(device, source.steps[i]);
    differs = differs || compile_to_ptx(program)->ptx != given->ptx;
  }
  return differs ? std::optional(std::move(source)) : std::nullopt;
}

class Everywhere {
 public:
  Everywhere(const Call& call, const RunOptions& options, Runs& runs)
      : call_(call), options_(options), runs_(runs), collector_(call, runs) {}

  void run(const Participant& participant) {
    const DeviceInfo& info = participant.device->info();
    bool is_lost = false;
    for (const ReadySource& source : participant.sources) {
      const std::string label = participant.name + ' ' + source_name(source);
      if (info.checks_accesses) {
        run_twice(label, *participant.device, source);
      } else if (const auto danger = danger_in(source)) {
        runs_.not_run.push_back(fmt::format("{}: {}", label, *danger));
      } else if (is_lost) {
        runs_.not_run.push_back(label + ": the source before it failed on this device");
      } else {
        is_lost = !collector_.add(label, *participant.device, source, options_).success();
      }
    }
  }

 private:
  std::optional<std::string> danger_in(const ReadySource& source) const {
    for (const Run& run : runs_.all) {
      // Each backend may combine the sources of a pipeline's stages in its own way.
      if (run.source != source.index && call_.stages.empty()) continue;
      const auto danger = danger_to_drivers(run.result);
      if (!danger) continue;
      return run.source == source.index
                 ? *danger
                 : fmt::format("{} (the finding is in {}, and a pipeline is held back whole)",
                               *danger, run.label);
    }
    return std::nullopt;
  }

  void run_twice(const std::string& label, Device& device, const ReadySource& source) {
    RunOptions options = options_;
    options.logs_contention = true;
    if (!collector_.add(label, device, source, options).success()) return;

    std::optional<ReadySource> other;
    try {
      other = other_build(device, source);
    } catch (const Error& error) {
      // Valid code may need the optimiser, as for a constant operand of inline assembly.
      runs_.not_run.push_back(
          fmt::format("{} at a second level of optimisation: {}", label, error.what()));
    }
    options = options_;
    options.seed ^= 1;
    if (!other) {
      collector_.add(label + " rescheduled", device, source, options);
    } else if (std::ranges::none_of(other->steps, [](const Step& step) {
                 return is_unoptimised(step.invocation.program);
               })) {
      collector_.add(label + " optimised", device, *other, options);
    } else {
      options.instruction_budget =
          std::min(options.instruction_budget, UINT64_MAX / kUnoptimisedSlowdown) *
          kUnoptimisedSlowdown;
      collector_.add(label + " unoptimised", device, *other, options);
    }
  }

  const Call& call_;
  RunOptions options_;
  Runs& runs_;
  RunCollector collector_;
};

}  // namespace

std::optional<std::string> danger_to_drivers(const Result& result) {
  const auto overrun =
      std::ranges::find(result.allowed, FindingKind::out_of_bounds, &Finding::kind);
  if (result.findings.empty() && overrun == result.allowed.end()) return std::nullopt;
  return fmt::format(
      "{} found {}, so no driver is given it", result.backend,
      to_string((result.findings.empty() ? *overrun : result.findings.front()).kind));
}

Runs execute_everywhere(const Call& call, const Options& options) {
  const Selection selection(options);
  Runs runs{.kernel = call.kernel};
  std::vector<Participant> participants;
  for (const Backend& backend : backends()) {
    if (auto participant = enlist(selection.choice_of(backend.name), selection, call, runs)) {
      participants.push_back(std::move(*participant));
    }
  }
  std::ranges::stable_partition(
      participants, [](const Participant& each) { return each.device->info().checks_accesses; });
  Everywhere everywhere(call, options.run, runs);
  for (const Participant& participant : participants) everywhere.run(participant);
  return runs;
}

}  // namespace kc
