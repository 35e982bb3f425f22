#include "backends/region_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "framework/core/byte_ranges.h"
#include "framework/core/languages.h"

namespace kc {

std::string element_name(const Region& region, std::int64_t flat) {
  return fmt::format("{}[{}]", region.name, fmt::join(region.layout.index_of(flat), ", "));
}

std::int64_t position_at(std::int64_t offset, std::int64_t element_size) {
  return offset / element_size - (offset % element_size < 0 ? 1 : 0);
}

std::optional<std::int64_t> element_at(const Region& region, std::int64_t offset) {
  const std::int64_t position = position_at(offset, static_cast<std::int64_t>(region.type.size));
  std::optional<std::int64_t> flat;
  region.layout.for_each_run([&](const Layout::Run& run) {
    if (position >= run.position && position < run.position + run.length) {
      flat = run.flat + (position - run.position);
    }
  });
  return flat;
}

std::string describe_extent(const Region& region, std::size_t buffer_bytes) {
  const auto count = static_cast<std::int64_t>(buffer_bytes / region.type.size);
  const Layout& layout = region.layout;
  if (layout.offset == 0 && layout.shape.size() == count) {
    return fmt::format(
        "{} has {} element{}{}", region.name, count, count == 1 ? "" : "s",
        layout.shape.rank() < 2 ? "" : fmt::format(" ({})", to_string(layout.shape)));
  }
  return fmt::format("the tensor that {0} is a view of runs from {0}[{1}] to {0}[{2}]", region.name,
                     -layout.offset, count - layout.offset - 1);
}

std::string_view describe_stray_store(bool is_input) {
  return is_input ? "which was passed as kc::in\n  write elsewhere, or pass it as kc::inout if the "
                    "kernel may change it"
                  : "which is outside the view that was passed\n  check the kernel's strides and "
                    "bounds";
}

std::optional<std::string> describe_unwritten(const Region& region,
                                              const std::function<bool(ByteRange)>& is_written) {
  const ByteRanges fields = fields_of(region);
  const std::size_t size = region.type.size;
  std::int64_t total = 0;
  std::int64_t missing = 0;
  std::int64_t first = 0;
  std::int64_t last = 0;
  region.layout.for_each_run([&](const Layout::Run& run) {
    total += run.length;
    if (is_written({run.position * size, (run.position + run.length) * size})) return;
    for (std::int64_t i = 0; i < run.length; ++i) {
      const std::size_t element = (run.position + i) * size;
      if (std::ranges::all_of(fields, [&](const ByteRange& field) {
            return is_written({element + field.begin, element + field.end});
          })) {
        continue;
      }
      last = run.flat + i;
      if (missing++ == 0) first = last;
    }
  });
  if (missing == 0) return std::nullopt;

  const std::string which =
      missing == 1 ? element_name(region, first)
                   : fmt::format("{}{} to {}", last - first + 1 == missing ? "" : "some from ",
                                 element_name(region, first), element_name(region, last));
  return fmt::format(
      "{} of the {} elements of {} {} not {}written: {}\n  check that the launch and the kernel's "
      "bounds cover it, or {}",
      missing, total, region.name, missing == 1 ? "was" : "were",
      region.type.dtype == structure ? "completely " : "", which,
      missing == total ? "pass it as kc::inout if the kernel adds to it or may leave it alone"
                       : "pass it as kc::inout if it is meant to be partly written");
}

std::string_view where_to_get_line(const Program& program) {
  return is_shader(program.language) ? "" : "; the cpu backend can show the line";
}

}  // namespace kc
