#pragma once

#include <kernelcheck/call.h>

#include <cstdint>
#include <string>

namespace kc {

/// An image argument in OpenCL's terms.
struct ImageLayout {
  ImageLayout(const Invocation& invocation, const Argument& image);

  std::size_t buffer;
  std::size_t offset;  ///< Of the first pixel in the buffer, in bytes.
  std::int64_t width;
  std::int64_t height;  ///< 1 in a 1D image.
  std::size_t channels;
  std::size_t channel_bytes;
  std::size_t row_pitch;  ///< In bytes.
  // The host's CL_ constants and the kernel's CLK_ ones have the same values.
  std::uint32_t channel_order;
  std::uint32_t channel_type;
};

/// Such as "CL_RGBA, CL_UNORM_INT8".
std::string opencl_format_name(const Argument& image);

}  // namespace kc
