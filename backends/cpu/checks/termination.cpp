#include "backends/cpu/checks/termination.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/cpu/instructions/control.h"

namespace kc::cpu {

namespace {

// The jump that ends a loop often has no line of its own. This takes the line that tests whether
// to leave, or else the loop's commonest.
std::uint32_t site_of_loop(const Warp& warp, const Op* first, const Op* last) {
  if (last->info->role == Role::call) return warp.site_of(*last);
  for (const Op* op = first; op <= last; ++op) {
    const auto leaves = [&](std::int32_t distance) { return op + distance > last; };
    if (std::ranges::any_of(op->info->targets, leaves)) return warp.site_of(*op);
  }
  std::map<std::uint32_t, int> counts;
  for (const Op* op = first; op <= last; ++op) counts[warp.site_of(*op)] += op->run == jump ? 0 : 1;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace

void TerminationCheck::on_halt(const Halt& halt) {
  const auto add = [&](FindingKind kind, const std::string& what) {
    report_.add({kind, halt.warp->site_of(*halt.op)}, std::popcount(halt.lanes), [&] {
      return fmt::format("{} {}", names_.thread(*halt.warp, first_lane(halt.lanes)), what);
    });
  };
  switch (halt.reason) {
    case Halt::Reason::trap:
      return add(FindingKind::assertion, "executes a trap");
    case Halt::Reason::failed_assertion:
      return add(FindingKind::assertion, fmt::format("fails the assertion `{}`", halt.text));
    case Halt::Reason::invalid:
      return add(FindingKind::device_fault, halt.text);
    case Halt::Reason::out_of_budget:
    case Halt::Reason::out_of_time:
      return report_hang(halt);
    case Halt::Reason::partial_warp:
      return add(FindingKind::warp_sync,
                 fmt::format("executes a matrix instruction without {}\n  it takes all 32 lanes of "
                             "a warp: none may exit first, and the block must be whole warps",
                             Names::lanes(~halt.lanes)));
    case Halt::Reason::misaligned:
    case Halt::Reason::deadlock:
      return;
  }
}

void TerminationCheck::report_hang(const Halt& halt) {
  const Warp& warp = *halt.warp;
  const RunOptions& options = warp.machine->setup().options;
  const auto looping = std::ranges::find(warp.paths, Path::State::yielded, &Path::state);
  const bool is_looping = looping != warp.paths.end();
  const Code& code = warp.machine->code();
  const std::uint32_t site = is_looping ? site_of_loop(warp, warp.loop_start, warp.loop_end)
                                        : code.ops[code.entry].info->site;
  const std::string who =
      names_.thread(warp, first_lane(is_looping ? looping->lanes : warp.present));

  report_.add({FindingKind::hang, site}, 1, [&] {
    if (halt.reason == Halt::Reason::out_of_time) {
      return fmt::format(
          "the launch is still running after {} s, at {}\n  if it is only slow, raise KC_TIMEOUT "
          "or use a smaller input",
          *options.timeout, who);
    }
    return fmt::format(
        "{} is still {} in this loop, after {} instructions in which no thread finished or wrote "
        "new output\n  {}",
        who, warp.deadline == 0 ? "waiting" : "going round", options.instruction_budget,
        warp.deadline == 0
            ? "check that some thread writes what it waits for, and that all blocks that wait for "
              "each other fit on the GPU at once"
            : "check the loop's exit condition; if it is only long, raise KC_INSTRUCTION_BUDGET");
  });
}

}  // namespace kc::cpu
