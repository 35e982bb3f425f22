#include "backends/cpu/checks/directions.h"

#include <fmt/core.h>

#include "backends/region_names.h"
#include "framework/core/byte_ranges.h"

namespace kc::cpu {

DirectionCheck::DirectionCheck(const Machine& machine, Report& report)
    : machine_(machine),
      report_(report),
      names_(report.names()),
      first_buffer_(machine.code().variables_in(Space::global).size()) {
  for (const Array& array : machine.device_arrays(Space::global).subspan(first_buffer_)) {
    const Invocation& invocation = names_.invocation();
    const std::size_t index = buffers_.size();
    Buffer& buffer = buffers_.emplace_back();
    if (std::ranges::any_of(invocation.regions, [&](const Region& region) {
          return region.buffer == index && region.direction == Direction::out;
        })) {
      buffer.written = ByteSet(array.size);
    }
    const ByteRanges writable = writable_bytes(invocation, index);
    buffer.is_all_writable = total_size(writable) == array.size;
    if (buffer.is_all_writable || !invocation.writes(index)) continue;
    buffer.writable = ByteSet(array.size);
    for (const auto& [begin, end] : writable) buffer.writable.insert(begin, end);
    buffer.readable = ByteSet(array.size);
    for (const auto& [begin, end] : input_bytes(invocation, index))
      buffer.readable.insert(begin, end);
  }
}

void DirectionCheck::on_access(Warp& warp, const Access& access) {
  const Array& array = *access.array;
  if (access.op->info->role == Role::load || array.space != Space::global ||
      array.index < first_buffer_)
    return;
  Buffer& buffer = buffers_[array.index - first_buffer_];
  // No endless loop can keep writing new bytes.
  if (buffer.written && buffer.written.insert(access)) warp.has_progressed = true;
  if (!buffer.store_site) buffer.store_site = warp.site_of(*access.op);
  if (!buffer.is_all_writable) report_stray_store(warp, access, buffer);
}

void DirectionCheck::report_stray_store(const Warp& warp, const Access& access,
                                        const Buffer& buffer) {
  const auto is_writable = [&](std::size_t offset, std::size_t size) {
    return buffer.writable && buffer.writable.contains(offset, offset + size);
  };
  LaneMask strays = 0;
  for (const int lane : EachLane(access.lanes)) {
    strays |= is_writable(access.offset_of(lane), access.size) ? 0 : lane_bit(lane);
  }
  if (strays == 0) return;

  const Array& array = *access.array;
  std::size_t offset = access.offset_of(first_lane(strays));
  while (is_writable(offset, 1)) ++offset;
  const bool is_input = !buffer.writable || buffer.readable.contains(offset, offset + 1);
  const FindingKind kind = is_input ? FindingKind::input_modified : FindingKind::out_of_bounds;
  report_.add({.kind = kind, .site = warp.site_of(*access.op), .detail = Report::id_of(&array)},
              std::popcount(strays), [&] {
                return fmt::format(
                    "{} {} {}, {}", names_.thread(warp, first_lane(strays)), verb_of(*access.op),
                    names_.element(array, static_cast<std::int64_t>(offset), *access.op),
                    describe_stray_store(is_input));
              });
}

void DirectionCheck::require_written(const Region& region) {
  const Buffer& buffer = buffers_[region.buffer];
  const std::optional<std::string> message = describe_unwritten(
      region, [&](ByteRange bytes) { return buffer.written.contains(bytes.begin, bytes.end); });
  if (!message) return;

  const Code& code = machine_.code();
  const auto index = static_cast<std::uint64_t>(&region - names_.invocation().regions.data());
  report_.add({.kind = FindingKind::unwritten_output,
               .site = buffer.store_site.value_or(code.ops[code.entry].info->site),
               .detail = index},
              1, [&] { return *message; });
}

void DirectionCheck::on_completion() {
  for (const Region& region : names_.invocation().regions) {
    if (region.direction == Direction::out) require_written(region);
  }
}

}  // namespace kc::cpu
