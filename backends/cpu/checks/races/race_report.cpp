#include "backends/cpu/checks/races/race_report.h"

#include <fmt/core.h>

namespace kc::cpu {
namespace {

bool is_narrow(const AccessKind& kind) { return kind.is_strong() && kind.scope == Scope::block; }

std::string action_of(const AccessKind& kind) {
  const std::string_view verb = kind.role == Role::load    ? "read"
                                : kind.role == Role::store ? "written"
                                                           : "updated";
  if (kind.is_async) return fmt::format("{} asynchronously", verb);
  if (kind.strength == Ordering::Strength::is_volatile) return fmt::format("{} (volatile)", verb);
  if (!kind.is_strong()) return std::string(verb);
  return fmt::format("{} atomically{}", verb, is_narrow(kind) ? " (block scope)" : "");
}

/// The site of the plain read, in a race between one and an atomic.
std::uint32_t read_beside_atomic(const Race& race) {
  const bool is_later = race.earlier.kind.role == Role::atomic;
  const AccessKind& read = is_later ? race.later.kind : race.earlier.kind;
  const bool fits = read.role == Role::load && !read.is_strong() &&
                    (is_later || race.later.kind.role == Role::atomic);
  return fits ? read.site : Report::kNoSite;
}

std::string remedy_for(const Names& names, const Race& race) {
  const auto& [earlier, later] = std::tie(race.earlier, race.later);
  const std::string_view fence =
      names.by_language("mem_fence(CLK_GLOBAL_MEM_FENCE)", "__threadfence()");
  if (race.is_in_flight) {
    return "the copy may not have finished: wait for it with cp.async.wait_group or "
           "__pipeline_wait_prior, before the barrier";
  }
  if (earlier.kind.is_strong() && later.kind.is_strong() &&
      (is_narrow(earlier.kind) || is_narrow(later.kind))) {
    return "an atomic of block scope does not exclude other blocks: give both device scope";
  }
  if (race.was_released) {
    return fmt::format(
        "the first was released, but not acquired: add {} after the atomic or flag that the second "
        "waits for",
        fence);
  }
  if (earlier.kind.site == later.kind.site && earlier.kind.role == later.kind.role) {
    return "they store different values: give each thread its own element, or use an atomic";
  }
  if (earlier.block != later.block && read_beside_atomic(race) != Report::kNoSite) {
    return "if any value will do, read it through a volatile pointer; a final value needs a second "
           "launch, or a ticket with fences";
  }
  if (earlier.kind.site == later.kind.site && earlier.block != later.block) {
    return "if both update this element, use an atomic";
  }
  if (earlier.block != later.block) {
    return fmt::format(
        "no barrier orders blocks: use atomics or a second launch, or signal with an atomic and "
        "put {} on both sides",
        fence);
  }
  const std::string_view barrier = names.by_language("barrier()", "__syncthreads()");
  const bool is_one_warp = earlier.thread / kWarpSize == later.thread / kWarpSize;
  return fmt::format(
      "{}no barrier lies between them{}: add {}",
      earlier.kind.site == later.kind.site
          ? "if both update this element, use an atomic; otherwise, "
          : "",
      is_one_warp ? ", and threads do not run in lockstep" : "",
      is_one_warp ? names.by_language(
                        barrier, "__syncthreads(), or __syncwarp() if no other warp takes part")
                  : barrier);
}

}  // namespace

void report_race(Report& report, const Race& race) {
  const Names& names = report.names();
  const Array& array = *race.access->array;
  report.add(
      {FindingKind::data_race, race.later.kind.site, race.earlier.kind.site, Report::id_of(&array)},
      1,
      [&] {
        const bool one_block = race.earlier.block == race.later.block;
        const auto side = [&](const Race::Side& each) {
          return fmt::format(
              "{} by {} at {}", action_of(each.kind),
              one_block ? names.thread(each.thread) : names.thread(each.block, each.thread),
              names.place(each.kind.site));
        };
        return fmt::format(
            "race on {}{}\n  {}\n  {}\n  {}",
            names.element(array, static_cast<std::int64_t>(race.offset), *race.access->op),
            one_block ? " in " + names.block(race.later.block) : "", side(race.later),
            side(race.earlier), remedy_for(names, race));
      },
      read_beside_atomic(race));
}

}  // namespace kc::cpu
