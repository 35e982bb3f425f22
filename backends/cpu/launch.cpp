#include "backends/cpu/launch.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <cstring>

#include "backends/arguments.h"
#include "backends/cpu/checks/bounds.h"
#include "backends/cpu/checks/contention_log.h"
#include "backends/cpu/checks/convergence.h"
#include "backends/cpu/checks/definedness/definedness_check.h"
#include "backends/cpu/checks/directions.h"
#include "backends/cpu/checks/races/first_guesses.h"
#include "backends/cpu/checks/races/race_check.h"
#include "backends/cpu/checks/termination.h"
#include "backends/cpu/observers/memory_analyzer.h"
#include "backends/cpu/observers/tracer.h"
#include "backends/stopwatch.h"

namespace kc::cpu {
namespace {

// Unlike on hardware, each `kc::local` is an array of its own, far from the others.
SharedLayout lay_out_shared_arrays(const Code& code, const Invocation& invocation, Setup& setup) {
  for (const Variable& variable : code.variables_in(Space::shared)) {
    setup.shared_sizes.push_back(variable.size);
  }
  const std::size_t dynamic = code.dynamic_shared.value_or(0);
  if (code.dynamic_shared && invocation.program.language != Language::opencl_c) {
    setup.shared_sizes[dynamic] = invocation.launch.shared_bytes;
  }
  SharedLayout layout;
  for (const Argument& argument : invocation.arguments) {
    layout.offsets.push_back(address_of(Space::shared, setup.shared_sizes.size()) -
                             address_of(Space::shared, dynamic));
    if (argument.kind == Argument::Kind::local) setup.shared_sizes.push_back(argument.local_bytes);
  }
  return layout;
}

std::vector<std::byte> parameter_bytes(const Code& code, const Invocation& invocation,
                                       const std::vector<std::vector<std::byte>>& arguments) {
  std::vector<std::byte> bytes(code.parameter_bytes);
  const auto opencl_launch = opencl_launch_values(invocation.launch);
  static_assert(sizeof opencl_launch == kOpenClLaunchBytes);
  std::memcpy(bytes.data(), opencl_launch.data(), sizeof opencl_launch);
  if (arguments.size() != code.parameters.size()) {
    throw Error(fmt::format("{}: the PTX takes {} parameters, not {}", invocation.program.name(),
                            code.parameters.size(), arguments.size()));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::copy_n(arguments[i].begin(), std::min(arguments[i].size(), code.parameters[i].size),
                bytes.data() + code.parameters[i].offset);
  }
  return bytes;
}

Setup make_setup(const Code& code, const Call& call, const Invocation& invocation,
                 const RunOptions& options, BufferAddresses addresses) {
  Setup setup{.launch = invocation.launch, .options = options};
  const SharedLayout shared = lay_out_shared_arrays(code, invocation, setup);
  setup.parameters =
      parameter_bytes(code, invocation, argument_bytes(invocation, addresses, shared));
  for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
    std::shared_ptr<const Storage> contents = call.buffers[buffer].contents;
    if (holds_pointers(invocation, buffer)) {
      const auto relocated = std::make_shared<Storage>(contents->bytes());
      relocate_stored_pointers(relocated->bytes(), buffer, invocation, addresses);
      contents = relocated;
    }
    setup.buffers.push_back({std::move(contents), invocation.writes(buffer)});
  }
  for (const BoundVariable& bound : invocation.variables) {
    setup.bindings.push_back({bound.symbol, invocation.regions[bound.region].buffer});
  }
  return setup;
}

std::vector<std::uint64_t> buffer_addresses(const Code& code, const Call& call) {
  std::vector<std::uint64_t> addresses(call.buffers.size());
  for (std::size_t slot = code.variables_in(Space::global).size();
       std::uint64_t& address : addresses) {
    address = address_of(Space::global, slot++);
  }
  return addresses;
}

void collect_outputs(const Call& call, const Invocation& invocation, const Setup& setup,
                     const DeviceMemory& memory, BufferAddresses addresses, Execution& execution) {
  const Launch& launch = invocation.launch;
  execution.counters = {{"blocks", launch.grid.product()},
                        {"warps", launch.grid.product() * setup.warps_per_block()},
                        {"threads", launch.grid.product() * launch.block.product()}};
  execution.buffers.resize(call.buffers.size());
  for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
    if (invocation.uses(buffer)) execution.memory_bytes += call.buffers[buffer].contents->size();
    if (!invocation.writes(buffer)) continue;
    execution.buffers[buffer] = memory.written_buffer(buffer);
    restore_stored_pointers(execution.buffers[buffer]->bytes(), buffer, call, invocation,
                            addresses);
  }
}

bool is_contested(const Handover* handover) {
  return handover != nullptr && std::ranges::count(handover->is_contested, true) > 0;
}

Execution check_once(const Code& code, const Call& call, const Invocation& invocation,
                     const RunOptions& options, ReadRecording recording, Handover* handover,
                     double seconds_spent) {
  Execution execution;
  const Stopwatch setting_up;
  const std::vector<std::uint64_t> addresses = buffer_addresses(code, call);
  Setup setup = make_setup(code, call, invocation, options, addresses);
  setup.seconds_spent = seconds_spent;
  DeviceMemory memory(code, setup);
  Machine machine(code, setup, memory);

  const Names names(machine, invocation);
  Report report(names);
  BoundsCheck bounds(report);
  ConvergenceCheck convergence(report);
  TerminationCheck termination(report);
  DirectionCheck directions(machine, report);
  RaceCheck races(machine, report, recording);
  DefinednessCheck definedness(machine, call, report);
  ContentionLog contention(names);
  FirstGuesses guesses;
  FootprintLog footprints(names,
                          handover != nullptr ? handover->is_contested : std::vector<bool>());
  std::optional<Tracer> tracer;
  if (options.trace) tracer.emplace(machine, names, *options.trace);
  machine.add_observer(bounds);
  machine.add_observer(convergence);
  machine.add_observer(termination);
  machine.add_observer(directions);
  if (std::ranges::count(options.checks_off, FindingKind::data_race) == 0)
    machine.add_observer(races);
  machine.add_observer(definedness);
  if (FirstGuesses::may_have_any(code)) machine.add_observer(guesses);
  if (is_contested(handover)) machine.add_observer(footprints);
  if (options.logs_contention) machine.add_observer(contention);
  std::optional<MemoryAnalyzer> analyzer;
  if (options.analyzes_memory) machine.add_observer(analyzer.emplace(machine, names));
  if (!tracer && !analyzer && !is_contested(handover)) {
    memory.quieten_constants([&](const Array& array) { return definedness.is_all_defined(array); });
  }
  execution.timings.setup_ms = setting_up.elapsed_ms();

  const Stopwatch running;
  machine.run();
  if (options.stop.stop_requested()) return {.error = std::string(kCancelled)};
  if (analyzer) execution.analysis = std::move(*analyzer).finish(call.kernel);
  execution.timings.kernel_ms = running.elapsed_ms();

  if (handover != nullptr) {
    handover->footprints = std::move(footprints).take();
    for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
      handover->undefined.push_back(invocation.writes(buffer) ? definedness.undefined_bytes(buffer)
                                                              : ByteRanges());
    }
  }
  collect_outputs(call, invocation, setup, memory, addresses, execution);
  guesses.withdraw_their_races(report);
  execution.findings = std::move(report).take();
  execution.contentions = contention.contentions();
  execution.printed = machine.printed();
  if (tracer) execution.trace = std::move(*tracer).take();
  return execution;
}

}  // namespace

Execution Launcher::launch(const Call& call, const Invocation& invocation,
                           const RunOptions& options, Handover* handover) const {
  const Stopwatch screening;
  if (std::optional<Execution> cleared = screen(call, invocation, options, handover)) {
    return std::move(*cleared);
  }
  const double wasted_ms = screening.elapsed_ms();
  // The checks get some time of their own, to find where the kernel is stuck.
  const double seconds_spent = std::min(wasted_ms / 1000, 0.9 * options.timeout.value_or(0));
  Execution execution = check(call, invocation, options, handover, seconds_spent);
  execution.timings.kernel_ms += wasted_ms;
  return execution;
}

std::optional<Execution> Launcher::screen(const Call& call, const Invocation& invocation,
                                          const RunOptions& options, Handover* handover,
                                          int shards) const {
  if (!screens_ || options.trace || is_contested(handover) ||
      (options.logs_contention && screen_.order_may_matter())) {
    return std::nullopt;
  }
  const Stopwatch stopwatch;
  const std::vector<std::uint64_t> addresses = buffer_addresses(code_, call);
  const Setup setup = make_setup(code_, call, invocation, options, addresses);
  const double preparing_ms = stopwatch.elapsed_ms();
  std::optional<Cleared> cleared =
      screen_.run({call, invocation, setup, handover != nullptr, shards});
  if (!cleared || options.stop.stop_requested()) return std::nullopt;

  Execution execution;
  execution.timings.setup_ms = preparing_ms + cleared->setup_ms;
  execution.timings.kernel_ms = stopwatch.elapsed_ms() - execution.timings.setup_ms;
  execution.analysis = std::move(cleared->analysis);
  if (handover != nullptr) handover->undefined = std::move(cleared->undefined);
  collect_outputs(call, invocation, setup, *cleared->memory, addresses, execution);
  return execution;
}

Execution Launcher::check(const Call& call, const Invocation& invocation, const RunOptions& options,
                          Handover* handover, double seconds_spent) const {
  const Stopwatch trying;
  ReadRecording recording = logs_reads_ ? ReadRecording::logged : ReadRecording::once_written;
  for (double wasted_ms = 0;; wasted_ms = trying.elapsed_ms()) {
    try {
      Execution execution =
          check_once(code_, call, invocation, options, recording, handover, seconds_spent);
      execution.timings.kernel_ms += wasted_ms;
      return execution;
    } catch (const ReadsWereSkipped& skipped) {
      recording = skipped.needed;
      logs_reads_ = true;
    }
  }
}

}  // namespace kc::cpu
