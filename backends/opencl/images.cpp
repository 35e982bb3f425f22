#include "backends/opencl/images.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "backends/transfers.h"
#include "framework/core/byte_ranges.h"
#include "framework/core/images.h"

namespace kc::opencl {
namespace {

using Extents = std::array<std::size_t, 3>;
constexpr Extents kOrigin{};

bool is_image(const Argument& argument) { return argument.kind == Argument::Kind::image; }

Extents extents_of(const ImageLayout& image) {
  return {static_cast<std::size_t>(image.width), static_cast<std::size_t>(image.height), 1};
}

cl_mem_object_type object_type(const Parameter& parameter) {
  return parameter.type_name.ends_with("image2d_t")   ? CL_MEM_OBJECT_IMAGE2D
         : parameter.type_name.ends_with("image1d_t") ? CL_MEM_OBJECT_IMAGE1D
                                                      : CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

cl_mem_flags access_of(const Parameter& parameter) {
  if (parameter.points_to_const) return CL_MEM_READ_ONLY;
  return parameter.type_name.starts_with("write_only") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

bool has_format(const Session& session, const ImageLayout& image, const Parameter& parameter) {
  std::vector<cl::ImageFormat> formats;
  session.context.getSupportedImageFormats(access_of(parameter), object_type(parameter), &formats);
  return std::ranges::any_of(formats, [&](const cl::ImageFormat& format) {
    return format.image_channel_order == image.channel_order &&
           format.image_channel_data_type == image.channel_type;
  });
}

// An image is an object of its own, so it would not see another argument's stores, or that one its.
bool is_aliased(const Invocation& invocation, const Argument& image) {
  const Region& own = invocation.regions[image.relocations.front().region];
  const auto clashes = [&](const Relocation& pointer) {
    const Region& other = invocation.regions[pointer.region];
    if (other.buffer != own.buffer) return false;
    if (other.direction == Direction::in && own.direction == Direction::in) return false;
    const ByteRanges bytes = bytes_of(own.layout, own.type);
    return total_size(subtract(bytes, bytes_of(other.layout, other.type))) != total_size(bytes);
  };
  return std::ranges::any_of(invocation.stored_pointers, clashes,
                             &Invocation::StoredPointer::relocation) ||
         std::ranges::any_of(invocation.arguments, [&](const Argument& other) {
           return &other != &image && std::ranges::any_of(other.relocations, clashes);
         });
}

std::optional<std::string> why_image_fails(const Session& session, const Invocation& invocation,
                                           const Argument& argument, const Parameter& parameter) {
  const ImageLayout image(invocation, argument);
  if (!has_format(session, image, parameter)) {
    return fmt::format("{} lacks the format of {} ({}) for a {}", session.name, argument.name,
                       opencl_format_name(argument), parameter.type_name);
  }
  const cl::Device& device = session.device;
  const std::size_t widest = object_type(parameter) == CL_MEM_OBJECT_IMAGE1D_BUFFER
                                 ? device.getInfo<CL_DEVICE_IMAGE_MAX_BUFFER_SIZE>()
                                 : device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>();
  const std::size_t highest = device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>();
  if (std::cmp_greater(image.width, widest) || std::cmp_greater(image.height, highest)) {
    return fmt::format("{} is {} wide and {} high, but {} allows {} and {}", argument.name,
                       image.width, image.height, session.name, widest, highest);
  }
  if (is_aliased(invocation, argument)) {
    return fmt::format("the image {} shares pixels with another argument, and one is written",
                       argument.name);
  }
  return std::nullopt;
}

cl::Sampler make_sampler(const cl::Context& context, const Sampler& sampler) {
  // In the order of `Addressing`.
  constexpr std::array<cl_addressing_mode, 5> kModes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                     CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                     CL_ADDRESS_MIRRORED_REPEAT};
  const cl_bool normalized = sampler.normalized ? CL_TRUE : CL_FALSE;
  const cl_filter_mode filter =
      sampler.filter == Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  return {context, normalized, kModes.at(static_cast<std::size_t>(sampler.addressing)), filter};
}

}  // namespace

std::optional<std::string> why_images_fail(const Session& session, const Invocation& invocation,
                                           const Signature& signature) {
  for (std::size_t i = 0; i < invocation.arguments.size(); ++i) {
    const Argument& argument = invocation.arguments[i];
    if (!is_image(argument)) continue;
    if (auto reason = why_image_fails(session, invocation, argument, signature.parameters[i])) {
      return reason;
    }
  }
  return std::nullopt;
}

Images::Images(const Session& session, cl::Kernel& kernel, const Call& call,
               const Invocation& invocation, const Signature& signature)
    : session_(session), invocation_(invocation) {
  const std::vector<Argument>& arguments = invocation.arguments;
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    if (arguments[i].kind != Argument::Kind::sampler) continue;
    kernel.setArg(i, samplers_.emplace_back(make_sampler(session.context, arguments[i].sampler)));
  }
  if (std::ranges::none_of(arguments, is_image)) return;
  const std::vector<std::uint64_t> no_addresses(call.buffers.size());
  upload_buffers(call, invocation, no_addresses, [&](std::size_t buffer, auto contents) {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      if (!is_image(argument) || ImageLayout(invocation, argument).buffer != buffer) continue;
      images_[&argument] = make_image(argument, signature.parameters[i], contents);
      kernel.setArg(i, images_[&argument]);
    }
  });
}

cl::Memory Images::make_image(const Argument& argument, const Parameter& parameter,
                              std::span<const std::byte> buffer) {
  const ImageLayout image(invocation_, argument);
  const Extents extents = extents_of(image);
  const cl::ImageFormat format(image.channel_order, image.channel_type);
  cl_image_desc description{};
  description.image_type = object_type(parameter);
  description.image_width = extents[0];
  description.image_height = extents[1];
  if (description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description.buffer =
        buffers_.emplace_back(session_.context, CL_MEM_READ_WRITE, image.row_pitch).get();
  }
  cl_int code = CL_SUCCESS;
  cl::Memory object(clCreateImage(session_.context(), access_of(parameter), &format, &description,
                                  nullptr, &code),
                    false);
  check(code, "clCreateImage");
  check(clEnqueueWriteImage(session_.queue(), object(), CL_TRUE, kOrigin.data(), extents.data(),
                            image.row_pitch, 0, &buffer[image.offset], 0, nullptr, nullptr),
        "clEnqueueWriteImage");
  return object;
}

void Images::download(std::span<const std::shared_ptr<Storage>> outputs) const {
  for (const auto& [argument, object] : images_) {
    if (!is_output(invocation_.regions[argument->relocations.front().region].direction)) continue;
    const ImageLayout image(invocation_, *argument);
    check(clEnqueueReadImage(session_.queue(), object(), CL_TRUE, kOrigin.data(),
                             extents_of(image).data(), image.row_pitch, 0,
                             outputs[image.buffer]->data() + image.offset, 0, nullptr, nullptr),
          "clEnqueueReadImage");
  }
}

}  // namespace kc::opencl
