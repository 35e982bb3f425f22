#include "backends/cpu/checks/bounds.h"

#include <fmt/core.h>

#include "backends/cpu/checks/image_faults.h"

namespace kc::cpu {
namespace {

std::int64_t offset_of(const StrayAccess& stray) {
  return static_cast<std::int64_t>(stray.address - stray.array->address);
}

bool is_inside(const StrayAccess& stray) {
  return stray.array != nullptr && offset_of(stray) >= 0 &&
         static_cast<std::uint64_t>(offset_of(stray)) + std::max<int>(stray.op->size, 1) <=
             stray.array->size;
}

std::string describe_wild(const StrayAccess& stray) {
  constexpr std::uint64_t kNearNull = std::uint64_t{1} << 36;
  if (stray.space != Space::global) {
    return fmt::format("at {:#x}, far from any array\n  check the index, which is millions out",
                       stray.address);
  }
  if (stray.address + kNearNull < 2 * kNearNull) {
    return fmt::format(
        "through a null pointer, at byte {}\n  pass a tensor for it, or test the pointer first",
        static_cast<std::int64_t>(stray.address));
  }
  return fmt::format(
      "at {:#x}, which is in no buffer\n  check the index, and that no host pointer is passed "
      "inside a struct",
      stray.address);
}

}  // namespace

std::string_view BoundsCheck::remedy_for(const Warp& warp, const Array& array) const {
  const Code& code = warp.machine->code();
  if (array.space == Space::shared && array.index == code.dynamic_shared) {
    return "check the index, or raise the launch's shared_bytes";
  }
  if (array.space == Space::shared && array.index >= code.variables_in(Space::shared).size()) {
    return "check the index, or pass a larger kc::local";
  }
  return names_.buffer_of(array)
             ? "guard the access with a test of its index, or pass a larger tensor"
             : "check the index against the array's declared size";
}

std::string BoundsCheck::describe_overrun(const Warp& warp, const StrayAccess& stray) const {
  if (stray.array == nullptr) return describe_wild(stray);
  const Array& array = *stray.array;
  const std::string element = names_.element(array, offset_of(stray), *stray.op);
  if (is_inside(stray)) return element + ", which is read-only";
  const bool starts_inside =
      offset_of(stray) >= 0 && static_cast<std::uint64_t>(offset_of(stray)) < array.size;
  return fmt::format("{}{}, but {}\n  {}",
                     starts_inside ? fmt::format("{} bytes at ", stray.op->size) : "", element,
                     names_.extent(array, *stray.op), remedy_for(warp, array));
}

void BoundsCheck::on_stray_access(Warp& warp, const StrayAccess& stray) {
  if (report_image_fault(report_, warp, stray)) return;
  const FindingKind kind =
      is_inside(stray) ? FindingKind::input_modified : FindingKind::out_of_bounds;
  report_.add({.kind = kind, .site = warp.site_of(*stray.op), .detail = Report::id_of(stray.array)},
              std::popcount(stray.lanes), [&] {
                return fmt::format("{} {} {}", names_.thread(warp, first_lane(stray.lanes)),
                                   verb_of(*stray.op), describe_overrun(warp, stray));
              });
}

void BoundsCheck::on_halt(const Halt& halt) {
  if (halt.reason != Halt::Reason::misaligned) return;
  const StrayAccess& stray = halt.stray;
  report_.add({FindingKind::misaligned, halt.warp->site_of(*halt.op)}, 1, [&] {
    return fmt::format(
        "{0} {1} {2} bytes at {3}, which is {4} bytes past a multiple of {2}\n"
        "  an access must be aligned to its size: pad the rows, or use narrower accesses",
        names_.thread(*halt.warp, first_lane(stray.lanes)), verb_of(*halt.op), halt.op->size,
        names_.element(*stray.array, offset_of(stray), *halt.op), stray.address % halt.op->size);
  });
}

}  // namespace kc::cpu
