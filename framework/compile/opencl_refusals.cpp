#include "framework/compile/opencl_refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

namespace kc {

std::string why_refused(const std::vector<std::string>& missing_functions) {
  const auto calls = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(missing_functions, [&](const std::string& name) {
      return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
    });
  };
  const auto lacking = [](std::string_view feature) {
    return fmt::format("uses {}, which cpu and cuda do not support; run it on the opencl backend",
                       feature);
  };
  for (const std::string& name : missing_functions) {
    if (!name.starts_with(kRefusedSubGroupSize)) continue;
    return fmt::format(
        "requires sub-groups of {} work-items, but those of cpu and cuda have 32; compile it for "
        "32, or run it on the opencl backend",
        name.substr(kRefusedSubGroupSize.size()));
  }
  if (calls({kRefusedPipe})) return lacking("a pipe");
  if (calls({kRefusedEnqueue, "enqueue_marker(", "get_default_queue("})) {
    return lacking("device-side enqueue");
  }
  if (calls({kRefusedBlock})) return lacking("a block");
  if (calls({kRefusedPrintf})) {
    return "gives printf a vector that its format does not describe; use a string literal with a "
           "conversion such as %v4hlf for each vector";
  }
  return fmt::format(
      "calls {}, which neither the source nor kernelcheck's OpenCL C library defines; define it, "
      "or run a builtin on the opencl backend",
      fmt::join(missing_functions, " and "));
}

}  // namespace kc
