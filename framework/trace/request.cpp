#include "framework/trace/request.h"

#include <algorithm>
#include <map>

#include "framework/core/fail.h"
#include "framework/trace/wording.h"

namespace kc::tracing {
namespace {

void check_filter(const TraceFilter& filter, const Dim3& extents, std::string_view unit,
                  std::string_view whole) {
  for (int axis = 0; filter.position && axis < 3; ++axis) {
    const std::int64_t along = (*filter.position)[axis];
    if (along >= 0 && along < extents[axis]) continue;
    fail("there is no {0} ({1}) to trace: {2} has {3} {0}s, counted from 0", unit,
         fmt::join(*filter.position, ","), whole, to_string(extents));
  }
}

void check_element(const TraceElement& element, const Invocation& invocation) {
  const Region* const region = find_output(invocation, element.output);
  if (region == nullptr) {
    std::vector<std::string_view> names;
    for (const Region& each : invocation.regions) {
      if (is_output(each.direction)) names.push_back(each.name);
    }
    fail("there is no output '{}' to trace; {} has {}", element.output, invocation.program.entry,
         names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
  }
  if (!has_element(*region, element.index)) {
    fail("there is no {} to trace: {} has the shape {}", element_name(element), element.output,
         to_string(region->layout.shape));
  }
}

auto thread_of(const TraceRecord& record) { return std::pair(record.block, record.thread); }

}  // namespace

void check_request(const TraceRequest& request, const Invocation& invocation) {
  if (request.max_records < 1 || request.max_records > TraceRequest::kMostRecords) {
    fail("the limit on records is {}; give 1 to {}", request.max_records,
         TraceRequest::kMostRecords);
  }
  if (request.type && !is_float(*request.type) && !is_integer(*request.type))
    fail("a trace cannot show memory as {}; give a real type", to_string(*request.type));
  check_filter(request.block, invocation.launch.grid, "block", "the grid");
  check_filter(request.thread, invocation.launch.block, "thread", "a block");
  for (const TraceElement& element : request.writers) check_element(element, invocation);
}

std::optional<std::int64_t> number_of(const TraceFilter& filter, const Dim3& extents) {
  if (!filter.position) return std::nullopt;
  const auto [x, y, z] = *filter.position;
  return x + extents.x * (y + extents.y * z);
}

const Region* find_output(const Invocation& invocation, std::string_view name) {
  const auto found = std::ranges::find_if(invocation.regions, [&](const Region& region) {
    return region.name == name && is_output(region.direction);
  });
  return found == invocation.regions.end() ? nullptr : &*found;
}

bool has_element(const Region& region, std::span<const std::int64_t> index) {
  return std::ranges::equal(index, region.layout.shape.extents(),
                            [](auto along, auto extent) { return along >= 0 && along < extent; });
}

void finish(Trace& trace, const TraceRequest& request) {
  std::ranges::stable_sort(trace.records, {}, thread_of);
  std::map<std::pair<TraceRecord::Kind, std::string_view>, std::int64_t> counts;
  for (const TraceRecord* previous = nullptr; TraceRecord & record : trace.records) {
    if (previous != nullptr && thread_of(*previous) != thread_of(record)) counts.clear();
    record.occurrence = counts[{record.kind, record.name}]++;
    previous = &record;
  }
  if (trace.is_truncated()) return trace.notes.push_back(truncation(trace));
  for (const std::string& point : request.points) {
    const auto is_it = [&](const TraceRecord& record) {
      return record.kind == TraceRecord::Kind::point && record.name == point;
    };
    if (std::ranges::any_of(trace.records, is_it)) continue;
    trace.unreached.push_back(fmt::format("a point '{}'", point));
    trace.notes.push_back("no traced thread reached " + trace.unreached.back());
  }
}

}  // namespace kc::tracing
