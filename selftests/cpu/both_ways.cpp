#include "selftests/cpu/both_ways.h"

#include <kernelcheck/memory_analysis.h>

#include "backends/cpu/decode/decoder.h"

namespace kc::cpu_test {
namespace {

cpu::Code decode(const Call& call, const cpu::Table& table) {
  return cpu::decode(*compile_to_ptx(call.alternatives.front().program), "kernel", table);
}

std::vector<std::uint64_t> counts_of(const MemoryAnalysis& analysis) {
  std::vector<std::uint64_t> counts;
  for (const LineSummary& line : analysis.lines) {
    counts.insert(counts.end(), {line.global.requests, line.global.sectors,
                                 line.global.useful_bytes, line.shared.requests,
                                 line.shared.wavefronts, line.branches, line.divergent_branches});
  }
  for (const AtomicSummary& atomic : analysis.atomics)
    counts.insert(counts.end(), {atomic.updates, atomic.contended, atomic.busiest});
  return counts;
}

}  // namespace

BothWays::BothWays(Call call, const cpu::Table& table)
    : call_(std::move(call)), launcher_(decode(call_, table)) {}

BothWays::Verdicts BothWays::run(const RunOptions& options, int shards) const {
  const Invocation& invocation = call_.alternatives.front();
  cpu::Handover after_checks;
  cpu::Handover after_screen;
  const Execution checked = launcher_.check(call_, invocation, options, &after_checks);
  const auto screened = launcher_.screen(call_, invocation, options, &after_screen, shards);
  if (!screened) return {checked.findings.empty(), false};

  EXPECT_THAT(checked.findings, testing::IsEmpty()) << "the screen cleared it";
  for (std::size_t buffer = 0; buffer < checked.buffers.size(); ++buffer) {
    if (!checked.buffers[buffer]) continue;
    EXPECT_TRUE(
        std::ranges::equal(checked.buffers[buffer]->bytes(), screened->buffers[buffer]->bytes()))
        << "buffer " << buffer << " differs";
    EXPECT_TRUE(std::ranges::equal(
        after_checks.undefined[buffer], after_screen.undefined[buffer],
        [](ByteRange a, ByteRange b) { return a.begin == b.begin && a.end == b.end; }))
        << "other bytes of buffer " << buffer << " are undefined";
  }
  if (options.analyzes_memory) {
    EXPECT_EQ(counts_of(*screened->analysis), counts_of(*checked.analysis));
    // Its examples are from another order of the warps, but from one that the shards do not change.
    EXPECT_EQ(testing::PrintToString(*screened->analysis),
              testing::PrintToString(
                  *launcher_.screen(call_, invocation, options, nullptr, 1).value().analysis));
  }
  return {checked.findings.empty(), true};
}

}  // namespace kc::cpu_test
