#pragma once

#include <kernelcheck/call.h>

#include <cstdint>
#include <optional>

namespace kc {

/// A use of an image that OpenCL leaves undefined, as builtins/pixels.cl numbers them.
enum class ImageFault : std::uint8_t {
  read_outside,
  write_outside,
  read_of_wrong_type,
  write_of_wrong_type,
  integer_coordinates,
  repeats_unnormalized,
  filters_integers,
  not_finite,
};

/// PTX tells of a fault by storing the pixel's x and y, as 64 bits, at `8 * fault` bytes into its
/// argument's range of addresses. The ranges follow each other, by argument.
inline constexpr std::uint64_t kImageFaultBytes = 64;

/// A call in which each image is a pointer to the descriptor that builtins/pixels.cl reads. The
/// descriptors are buffers and regions after the call's own.
struct DescribedImages {
  Call call;
  Invocation invocation;
};

/// Nothing if there is no image. `faults` starts the ranges above; with 0, faults are ignored.
std::optional<DescribedImages> describe_images(const Call& call, const Invocation& invocation,
                                               std::uint64_t faults);

}  // namespace kc
