#include "selftests/races/to_ptx.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

namespace kc::race_test {
namespace {

constexpr std::string_view kPrologue = R"(.version 7.8
.target sm_80
.address_size 64
.entry k(.param .u64 memory, .param .u64 input) {{
.shared .align 16 .b8 tile[{0}];
.reg .b32 %t, %b, %id, %warp, %lane, %block, %i, %v, %seen, %r<4>; .reg .pred %p;
.reg .b64 %global, %input, %shared, %a, %from, %wide, %unused;
ld.param.u64 %global, [memory]; ld.param.u64 %input, [input]; mov.u64 %shared, tile;
mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mad.lo.u32 %id, %b, 96, %t; shl.b32 %block, 1, %b;
shr.u32 %i, %t, 5; shl.b32 %warp, 1, %i; and.b32 %i, %t, 31; shl.b32 %lane, 1, %i;
mov.u32 %i, %t; mov.u32 %v, 0;
clear: mad.wide.u32 %a, %i, 16, %shared; st.shared.v4.u32 [%a], {{%v, %v, %v, %v}};
add.u32 %i, %i, {1}; setp.lt.u32 %p, %i, {2}; @%p bra clear; bar.sync 0;
)";
constexpr int kPrologueLines = std::ranges::count(kPrologue, '\n');
constexpr int kLinesPerStep = 3;

std::string_view name_of(Memory memory) {
  constexpr std::array<std::string_view, 3> kNames{"global", "shared", "input"};
  return kNames.at(static_cast<int>(memory));
}

std::string address(std::string_view target, const Place& place, int size) {
  if (place.wrap == 1) {
    return fmt::format("add.u64 {}, %{}, {}; ", target, name_of(place.memory), place.base);
  }
  return fmt::format(
      "mad.lo.u32 %i, %t, {1}, {2}; mad.lo.u32 %i, %b, {3}, %i; rem.u32 %i, %i, {4}; "
      "mad.wide.u32 {0}, %i, {5}, %{6}; add.u64 {0}, {0}, {7}; ",
      target, place.stride, place.shift, place.block_stride, place.wrap, size,
      name_of(place.memory), place.base);
}

/// Such as ".acquire.gpu.global".
std::string qualifiers(const Step& step) {
  constexpr std::array<std::string_view, 5> kStrengths{"", ".volatile", ".relaxed", ".acquire",
                                                       ".release"};
  std::string text(kStrengths.at(static_cast<int>(step.strength)));
  if (step.strength > Strength::volatile_) text += step.scope == Scope::block ? ".cta" : ".gpu";
  return step.generic_address ? text : fmt::format("{}.{}", text, name_of(step.place.memory));
}

/// Writes one step as two lines: its operands, then what it does.
class StepWriter {
 public:
  StepWriter(const Sketch& sketch, int number)
      : sketch_(sketch), number_(number), step_(sketch.steps[number]) {}

  std::string text() const {
    switch (step_.action) {
      case Action::access:
        return target() + stored_value() + "\n  " + access();
      case Action::fence:
        return step_.value % 2 == 0
                   ? (step_.scope == Scope::block ? "\n  membar.cta;" : "\n  membar.gl;")
                   : fmt::format("\n  fence.acq_rel.{};",
                                 step_.scope == Scope::block ? "cta" : "gpu");
      case Action::signal:
        return target() + "mov.u32 %v, 1;\n  " + access();
      case Action::await:
      case Action::lock:
        return target() + flag_value() + "\n  " + spin();
      case Action::unlock:
        return target() + flag_value() + "\n  " +
               (step_.operation == Operation::store
                    ? access()
                    : fmt::format("atom{}.exch.b32 %r0, [%a], %v;", qualifiers(step_)));
      case Action::block_barrier:
        return "\n  bar.sync 0;";
      case Action::named_barrier:
        return named_barrier();
      case Action::warp_barrier:
        return fmt::format("\n  bar.warp.sync {:#x};", step_.who.lanes);
      case Action::exit:
        return "\n  exit;";
      case Action::copy:
        return fmt::format("{}{}\n  cp.async.ca.shared.global [%a], [%from], {};", target(),
                           address("%from", step_.source, step_.size), step_.size);
      case Action::commit:
        return "\n  cp.async.commit_group;";
      case Action::wait_group:
        return fmt::format("\n  cp.async.wait_group {};", step_.pending_groups);
      case Action::wait_all:
        return "\n  cp.async.wait_all;";
    }
    return {};
  }

 private:
  std::string target() const {
    std::string text = address("%a", step_.place, step_.size);
    if (!step_.generic_address) return text;
    return fmt::format("{}cvta.{}.u64 %a, %a; ", text, name_of(step_.place.memory));
  }

  std::string stored_value() const {
    if (step_.operation == Operation::load) return {};
    return fmt::format("add.u32 %v, {}, {:#x};{}", step_.value_varies ? "%id" : "0", step_.word({}),
                       step_.size == 8 ? " mov.b64 %wide, {%v, %v};" : "");
  }

  std::string access() const {
    const std::string how = qualifiers(step_);
    const std::string type = step_.size == 16 ? "v4.u32" : fmt::format("u{}", 8 * step_.size);
    const auto by_size = [&](const char* word, const char* wide, const char* vector) {
      return step_.size == 16 ? vector : step_.size == 8 ? wide : word;
    };
    const char* const value = by_size("%v", "%wide", "{%v, %v, %v, %v}");
    const char* const result = by_size("%r0", "%unused", "{%r0, %r1, %r2, %r3}");
    switch (step_.operation) {
      case Operation::load:
        return fmt::format("ld{}.{} {}, [%a];", how, type, result);
      case Operation::store:
        return fmt::format("st{}.{} [%a], {};", how, type, value);
      case Operation::tested_atomic:
        return fmt::format(
            "atom{0}.add.{1} {2}, [%a], {3}; setp.eq.{1} %p, {2}, 5; @%p bra end{4}; "
            "mov.u32 %i, %clock;",
            how, type, by_size("%seen", "%from", ""), value, number_);
      case Operation::untested_atomic:
        return fmt::format("atom{}.add.{} {}, [%a], {};", how, type, result, value);
      case Operation::reduction:
        return fmt::format("red{}.add.{} [%a], {};", how, type, value);
    }
    return {};
  }

  /// What a thread waits for, or unlocks with. A lock holds twice the turn, plus one while held.
  std::ptrdiff_t flag_value_of(Thread thread) const {
    const Sketch::Turn own{number_, thread};
    if (step_.action == Action::await) {
      const auto signals = sketch_.turns_on_flag(own, Action::signal);
      const bool is_set =
          !signals.empty() && sketch_.steps[signals[0].step].operation == Operation::store;
      return is_set ? 1 : std::ssize(signals);
    }
    const auto turns = sketch_.turns_on_flag(own, step_.action);
    const std::ptrdiff_t turn = std::ranges::find(turns, own) - turns.begin();
    return 2 * (step_.action == Action::lock ? turn : turn + 1);
  }

  std::string flag_value() const {
    std::string text = "mov.u32 %v, 0; ";
    for (std::ptrdiff_t last = 0; const Thread thread : sketch_.threads_of(number_)) {
      const std::ptrdiff_t value = flag_value_of(thread);
      if (std::exchange(last, value) == value) continue;
      text += fmt::format("setp.ge.u32 %p, %id, {}; selp.u32 %v, {}, %v, %p; ",
                          thread.index + 96 * thread.block, value);
    }
    return text + fmt::format("add.u32 %i, %v, {};", step_.action == Action::lock ? 1 : 0);
  }

  std::string spin() const {
    const std::string read =
        step_.operation == Operation::load
            ? fmt::format("ld{}.u32 %seen, [%a]", qualifiers(step_))
            : fmt::format("atom{}.cas.b32 %seen, [%a], %v, %i", qualifiers(step_));
    return fmt::format("spin{0}: {1}; setp.ne.u32 %p, %seen, %v; @%p bra spin{0};", number_, read);
  }

  std::string named_barrier() const {
    std::set<int> warps;
    for (const Thread thread : sketch_.threads_of(number_)) warps.insert(thread.warp());
    const auto id = 1 + std::count_if(&sketch_.steps[0], &step_, [](const Step& earlier) {
                      return earlier.action == Action::named_barrier;
                    });
    return fmt::format(
        "and.b32 %i, %warp, {0:#x}; setp.ne.u32 %p, %i, 0;\n"
        "  @%p barrier.arrive {1}, {2}; @!%p barrier.sync {1}, {2};",
        step_.arriving_warps, id, 32 * std::max<std::size_t>(warps.size(), 1));
  }

  const Sketch& sketch_;
  int number_;
  const Step& step_;
};

std::string guard(const Who& who, int number) {
  std::string text;
  for (const auto& [name, mask] :
       {std::pair{"block", who.blocks}, {"warp", who.warps}, {"lane", who.lanes}}) {
    if (mask == kAll) continue;
    text += fmt::format(" and.b32 %i, %{}, {:#x}; setp.eq.u32 %p, %i, 0; @%p bra end{};", name,
                        mask, number);
  }
  return text;
}

}  // namespace

std::string to_ptx(const Sketch& sketch) {
  std::string text = fmt::format(kPrologue, kMemoryBytes, sketch.block_size, kMemoryBytes / 16);
  for (int step = 0; step < std::ssize(sketch.steps); ++step) {
    text += fmt::format("/* step {0} */{1}\n  {2} end{0}:\n", step,
                        guard(sketch.steps[step].who, step), StepWriter(sketch, step).text());
  }
  return text + "ret;\n}\n";
}

int step_at(int line) {
  return line <= kPrologueLines ? -1 : (line - kPrologueLines - 1) / kLinesPerStep;
}

}  // namespace kc::race_test
