#include "backends/cpu/checks/image_faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/software_images.h"
#include "framework/core/images.h"

namespace kc::cpu {
namespace {

// The argument points to its descriptor, which points to the pixels.
ImageLayout layout_of(const Invocation& invocation, Argument image) {
  const std::size_t descriptor = invocation.regions[image.relocations.front().region].buffer;
  image.relocations = {
      std::ranges::find(invocation.stored_pointers, descriptor, &Invocation::StoredPointer::buffer)
          ->relocation};
  return {invocation, image};
}

std::string describe_outside(const Invocation& invocation, const Argument& image,
                             std::uint64_t pixel) {
  const ImageLayout layout = layout_of(invocation, image);
  const auto x = static_cast<std::int32_t>(pixel);
  if (image.image_rank == 1) {
    return fmt::format("pixel {} of {}, which is {} wide", x, image.name, layout.width);
  }
  return fmt::format("pixel ({}, {}) of {}, which is {} wide and {} high", x,
                     static_cast<std::int32_t>(pixel >> 32), image.name, layout.width,
                     layout.height);
}

std::string describe_wrong_type(std::string_view verb, const Argument& image) {
  const DType dtype = image.type.dtype;
  const bool holds_floats = image.format.normalized || is_float(dtype);
  return fmt::format(
      "{0}s {1} ({2}) with a function for another channel type\n  use {0}_image{3}, or pass "
      "another format{4}",
      verb, image.name, opencl_format_name(image),
      holds_floats               ? "f"
      : is_signed_integer(dtype) ? "i"
                                 : "ui",
      !holds_floats && image.type.size < 4 ? ", such as a normalized one" : "");
}

std::string describe(ImageFault fault, const Invocation& invocation, const Argument& image,
                     std::uint64_t pixel) {
  const auto undefined_read = [&](std::string_view how, std::string_view remedy) {
    return fmt::format("reads {} {}, which OpenCL leaves undefined\n  {}", image.name, how, remedy);
  };
  switch (fault) {
    case ImageFault::read_outside:
      return fmt::format("reads {}\n  test the coordinates, or read through a sampler that clamps",
                         describe_outside(invocation, image, pixel));
    case ImageFault::write_outside:
      return fmt::format("writes {}\n  test the coordinates against the image's size",
                         describe_outside(invocation, image, pixel));
    case ImageFault::read_of_wrong_type:
      return describe_wrong_type("read", image);
    case ImageFault::write_of_wrong_type:
      return describe_wrong_type("write", image);
    case ImageFault::integer_coordinates:
      return undefined_read(
          "at integer coordinates with a sampler that is normalized, repeats or is linear",
          "give float coordinates, or use another sampler");
    case ImageFault::repeats_unnormalized:
      return undefined_read("with a sampler that repeats but is not normalized",
                            "add CLK_NORMALIZED_COORDS_TRUE");
    case ImageFault::filters_integers:
      return undefined_read("as integers with a linear filter", "use CLK_FILTER_NEAREST");
    case ImageFault::not_finite:
      break;
  }
  return undefined_read("at a coordinate that is infinite or NaN", "check how it is computed");
}

}  // namespace

bool report_image_fault(Report& report, const Warp& warp, const StrayAccess& stray) {
  const Invocation& invocation = report.names().invocation();
  const std::uint64_t index = (stray.address - kImageFaults) / kImageFaultBytes;
  if (stray.op->info->role != Role::store || index >= invocation.arguments.size() ||
      invocation.arguments[index].kind != Argument::Kind::image) {
    return false;
  }
  const int lane = first_lane(stray.lanes);
  const auto fault = ImageFault(stray.address % kImageFaultBytes / sizeof(std::uint64_t));
  report.add({.kind = FindingKind::out_of_bounds,
              .site = warp.site_of(*stray.op),
              .detail = stray.address},
             std::popcount(stray.lanes), [&] {
               return fmt::format("{} {}", report.names().thread(warp, lane),
                                  describe(fault, invocation, invocation.arguments[index],
                                           warp.value(stray.op->info->inputs[1], lane)));
             });
  return true;
}

}  // namespace kc::cpu
