#pragma once

#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Where the image builtins store their faults: an address in no window and no slot.
inline constexpr std::uint64_t kImageFaults = (kFirstGlobalSlot - 1) << kWindowBits;

/// Reports `stray` if it is such a store, and says whether it was.
bool report_image_fault(Report& report, const Warp& warp, const StrayAccess& stray);

}  // namespace kc::cpu
