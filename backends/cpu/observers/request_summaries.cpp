// The part of `RequestCounter` that runs once, after the launch.

#include <algorithm>

#include "backends/cpu/observers/request_counter.h"

namespace kc::cpu {
namespace {

ArraySummary& summary_of(const std::string& name, MemorySpace space, MemoryAnalysis& analysis) {
  const auto found = std::ranges::find_if(analysis.arrays, [&](const ArraySummary& each) {
    return each.name == name && each.space == space;
  });
  return found != analysis.arrays.end() ? *found : analysis.arrays.emplace_back(name, space);
}

}  // namespace

void RequestCounter::advise_on_global(const std::vector<const Entry*>& entries,
                                      MemoryAnalysis& analysis) {
  GlobalCounts total;
  for (const Entry* entry : entries) total += entry->tally.outline().global;
  if (const WiderAccesses* const wider = entries.front()->wider;
      wider != nullptr && wider->saved_sectors() != 0) {
    const Entry* const worst = std::ranges::max(entries, {}, [](const Entry* entry) {
      return entry->tally.outline().global.wasted_bytes();
    });
    analysis.advice.push_back(analysis::width_advice(worst->tally.outline(), wider->width(),
                                                     total.sectors, wider->saved_sectors()));
    if (total.sectors - wider->saved_sectors() <= total.ideal_sectors) return;
  }
  for (const Entry* entry : entries) {
    if (entry->is_fragment) continue;  // Its lanes' places are not the kernel's to choose.
    if (auto advice = analysis::coalescing_advice(entry->tally.summary(),
                                                  entry->tally.misaligned_sectors())) {
      analysis.advice.push_back(*std::move(advice));
    }
  }
}

void RequestCounter::advise_on_shared(const std::vector<const Entry*>& entries,
                                      MemoryAnalysis& analysis) {
  const Entry* const worst_entry = std::ranges::max(
      entries, {}, [](const Entry* entry) { return entry->tally.outline().shared.bank_conflicts; });
  const AccessSummary worst = worst_entry->tally.summary();
  if (worst.shared.bank_conflicts == 0) return;
  analysis::SharedArrayUse use{.start = worst_entry->start, .is_matrix = worst_entry->is_fragment};
  for (const Entry* entry : entries) {
    if (!entry->has_all_shapes || entry->start != use.start) return;
    const AccessSummary access = entry->tally.summary();
    use.is_scalar &= entry->is_scalar && access.example.size == worst.example.size;
    use.alignment = std::max(use.alignment, entry->is_fragment ? kMemoryArchitecture.widest_access
                                                               : access.example.size);
    for (const auto& [shape, seen] : entry->shapes)
      use.requests.push_back({&seen.first, access.operation, seen.times});
  }
  if (auto advice = analysis::padding_advice(worst, use))
    analysis.advice.push_back(*std::move(advice));
}

void RequestCounter::merge(RequestCounter& other) {
  for (auto& [key, wider] : other.wider_) wider_[key].merge(wider);
  for (auto& [key, theirs] : other.entries_) {
    const auto [found, is_new] = entries_.try_emplace(key, analysis::Tally(theirs.tally.outline()));
    Entry& entry = found->second;
    if (is_new) {
      entry = std::move(theirs);
      if (entry.wider != nullptr)
        entry.wider = &wider_[{std::get<Arrays>(key), std::get<MemoryOperation>(key)}];
      continue;
    }
    entry.tally.merge(theirs.tally);
    entry.has_all_shapes &= theirs.has_all_shapes && theirs.start == entry.start;
    entry.is_scalar &= theirs.is_scalar;
    entry.is_fragment |= theirs.is_fragment;
    for (const auto& [shape, seen] : theirs.shapes) {
      const auto [known, is_new_shape] = entry.shapes.try_emplace(shape, seen);
      if (is_new_shape) {
        entry.scattered_shapes += seen.cost.pattern.kind == AccessPattern::Kind::scattered ? 1 : 0;
        continue;
      }
      const std::uint64_t times = known->second.times + seen.times;
      if (seen.rank < known->second.rank) known->second = seen;
      known->second.times = times;
    }
  }
}

void RequestCounter::finish(MemoryAnalysis& analysis) {
  for (auto& [key, wider] : wider_) wider.finish();
  std::map<std::pair<Arrays, MemoryOperation>, std::vector<const Entry*>> global;
  std::map<std::string, std::vector<const Entry*>> shared;
  for (auto& [key, entry] : entries_) {
    for (const auto& [shape, seen] : entry.shapes)
      entry.tally.add(seen.first, seen.cost, seen.times, seen.rank);
    // Several counters have more room than one, and must give the same advice.
    entry.has_all_shapes &= entry.scattered_shapes <= kMostScatteredShapes;
    const AccessSummary& access = analysis.accesses.emplace_back(entry.tally.summary());
    if (access.space == MemorySpace::global)
      global[{access.arrays, access.operation}].push_back(&entry);
    for (const std::string& name : access.arrays) {
      if (access.space == MemorySpace::shared) shared[name].push_back(&entry);
      ArraySummary& array = summary_of(name, access.space, analysis);
      array.global += access.global;
      array.shared += access.shared;
      array.width = std::max(array.width, access.example.size);
      array.best_width = std::max(
          {array.best_width, array.width, entry.wider != nullptr ? entry.wider->width() : 0});
    }
  }
  for (const auto& [key, entries] : global) advise_on_global(entries, analysis);
  for (const auto& [name, entries] : shared) advise_on_shared(entries, analysis);
  std::ranges::stable_sort(analysis.advice, {}, [](const Advice& each) {
    return std::tie(each.location.file, each.location.line);
  });
}

}  // namespace kc::cpu
