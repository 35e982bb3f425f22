#include "backends/cpu/checks/stage_races.h"

#include <fmt/format.h>

#include <algorithm>

namespace kc::cpu {
namespace {

std::string element_at(const Invocation& invocation, std::size_t buffer, std::size_t offset) {
  std::string name = fmt::format("byte {} of a tensor", offset);
  for (const Region& region : invocation.regions) {
    if (region.buffer != buffer) continue;
    const auto position = static_cast<std::int64_t>(offset / region.type.size);
    region.layout.for_each_run([&](const Layout::Run& run) {
      if (position < run.position || position >= run.position + run.length) return;
      name = Names::element(region, run.flat + position - run.position);
    });
  }
  return name;
}

std::string side(const Step& step, const LineFootprint& line) {
  const std::string_view verb = line.role == Role::load    ? "read"
                                : line.role == Role::store ? "written"
                                                           : "updated";
  return fmt::format("{}{} by the stage '{}' at {}", verb, line.is_atomic ? " atomically" : "",
                     step.name, line.place);
}

}  // namespace

void FootprintLog::on_access(Warp& warp, const Access& access) {
  const std::optional<std::size_t> buffer = names_.buffer_of(*access.array);
  if (!buffer || *buffer >= is_watched_.size() || !is_watched_[*buffer]) return;
  const OpInfo& info = *access.op->info;
  const bool is_atomic = info.ordering.is_strong() && info.ordering.scope == Scope::device;
  const std::uint32_t site = warp.site_of(*access.op);
  const std::tuple key{*buffer, site, info.role, is_atomic};
  auto known = footprints_.find(key);
  if (known == footprints_.end()) {
    LineFootprint line{*buffer,
                       info.role,
                       is_atomic,
                       names_.place(site),
                       names_.locations({site}),
                       ByteSet(access.array->size)};
    known = footprints_.emplace(key, std::move(line)).first;
  }
  known->second.bytes.insert(access);
}

std::vector<LineFootprint> FootprintLog::take() && {
  std::vector<LineFootprint> lines;
  lines.reserve(footprints_.size());
  for (auto& [key, line] : footprints_) lines.push_back(std::move(line));
  return lines;
}

std::vector<Finding> races_between(const StageFootprints& earlier, const StageFootprints& later) {
  std::vector<Finding> races;
  for (const LineFootprint& own : later.lines) {
    for (const LineFootprint& other : earlier.lines) {
      const bool both_read = own.role == Role::load && other.role == Role::load;
      if (own.buffer != other.buffer || both_read || (own.is_atomic && other.is_atomic)) continue;
      const std::optional<std::size_t> offset = own.bytes.first_shared_with(other.bytes);
      if (!offset) continue;
      std::vector<Location> locations = own.locations;
      locations.insert(locations.begin() + (locations.empty() ? 0 : 1), other.locations.begin(),
                       other.locations.end());
      if (std::ranges::count(races, locations, &Finding::locations) > 0) continue;
      races.push_back(
          {FindingKind::data_race,
           fmt::format(
               "{}: race on {} between stages\n  {}\n  {}\n  nothing orders them: add '{}' with "
               "then(), or with {{.after = {{\"{}\"}}}}",
               own.place, element_at(later.step.invocation, own.buffer, *offset),
               side(later.step, own), side(earlier.step, other), later.step.name,
               earlier.step.name),
           std::move(locations)});
    }
  }
  return races;
}

}  // namespace kc::cpu
