#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kc {

// A kernel that cannot run is made to call one of these, which nothing defines. That refuses just
// the kernels that reach the call.
inline constexpr std::string_view kRefusedBlock = "kc_refused_block";
inline constexpr std::string_view kRefusedEnqueue = "kc_refused_enqueue";
inline constexpr std::string_view kRefusedPipe = "kc_refused_pipe";
inline constexpr std::string_view kRefusedPrintf = "kc_refused_printf";
/// Followed by the width that the kernel requires.
inline constexpr std::string_view kRefusedSubGroupSize = "kc_refused_sub_group_size_";

/// What to say, after its name, of an OpenCL C kernel that calls these undefined functions.
std::string why_refused(const std::vector<std::string>& missing_functions);

}  // namespace kc
