#include "framework/core/images.h"

#include <kernelcheck/arguments.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>

#include "framework/core/fail.h"

namespace kc {
namespace {

struct Order {
  std::string_view name;
  std::uint32_t code;
  std::int64_t channels;
};

// In the order of `ChannelOrder`.
constexpr std::array<Order, 9> kOrders{{{"r", 0x10B0, 1},
                                        {"a", 0x10B1, 1},
                                        {"rg", 0x10B2, 2},
                                        {"ra", 0x10B3, 2},
                                        {"rgba", 0x10B5, 4},
                                        {"bgra", 0x10B6, 4},
                                        {"argb", 0x10B7, 4},
                                        {"intensity", 0x10B8, 1},
                                        {"luminance", 0x10B9, 1}}};

const Order& order_of(ChannelOrder order) { return kOrders.at(static_cast<std::size_t>(order)); }

struct ChannelType {
  DType dtype;
  bool normalized;
  std::string_view name;
  std::uint32_t code;
};

constexpr ChannelType kChannelTypes[] = {
    {i8, true, "CL_SNORM_INT8", 0x10D0},       {i16, true, "CL_SNORM_INT16", 0x10D1},
    {u8, true, "CL_UNORM_INT8", 0x10D2},       {u16, true, "CL_UNORM_INT16", 0x10D3},
    {i8, false, "CL_SIGNED_INT8", 0x10D7},     {i16, false, "CL_SIGNED_INT16", 0x10D8},
    {i32, false, "CL_SIGNED_INT32", 0x10D9},   {u8, false, "CL_UNSIGNED_INT8", 0x10DA},
    {u16, false, "CL_UNSIGNED_INT16", 0x10DB}, {u32, false, "CL_UNSIGNED_INT32", 0x10DC},
    {f16, false, "CL_HALF_FLOAT", 0x10DD},     {f32, false, "CL_FLOAT", 0x10DE}};

const ChannelType& channel_type_of(ElementType type, bool normalized) {
  for (const ChannelType& known : kChannelTypes) {
    if (known.dtype == type.dtype && known.normalized == normalized) return known;
  }
  if (normalized) {
    fail("a normalized image holds 8- or 16-bit integers, not {}; leave out `normalized`",
         to_string(type));
  }
  fail("an image holds f16, f32 or integers of up to 32 bits, not {}; cast the tensor",
       to_string(type));
}

std::int64_t channels_of(const Shape& shape, int rank) {
  return shape.rank() > rank ? shape[rank] : 1;
}

void check_shape(const Shape& shape, int rank) {
  if (shape.rank() != rank && shape.rank() != rank + 1) {
    fail("a {0}D image has the shape {{{1}}} or {{{1}, channels}}, not {2}; reshape the tensor",
         rank, rank == 2 ? "height, width" : "width", to_string(shape));
  }
  if (shape.size() == 0) fail("an image needs a pixel, but the shape is {}", to_string(shape));
  if (shape[0] > INT32_MAX || shape[rank - 1] > INT32_MAX) {
    fail("an image's coordinates are 32-bit, but the shape is {}", to_string(shape));
  }
  const std::int64_t channels = channels_of(shape, rank);
  if (channels == 3 || channels > 4) {
    fail("a pixel has 1, 2 or 4 channels, but the shape {} gives it {}; pad RGB to 4 channels",
         to_string(shape), channels);
  }
}

void check_layout(const Pointer& pixels, int rank) {
  const Layout& layout = pixels.tensor.layout;
  const Shape& shape = layout.shape;
  const std::int64_t channels = channels_of(shape, rank);
  const auto steps_by = [&](int axis, std::int64_t stride) {
    return axis == shape.rank() || shape[axis] == 1 || layout.strides[axis] == stride;
  };
  const bool rows_follow =
      rank == 1 || shape[0] == 1 ||
      (layout.strides[0] >= shape[1] * channels && layout.strides[0] % channels == 0);
  if (layout.mask || pixels.position != layout.offset || layout.offset % channels != 0 ||
      !steps_by(rank, 1) || !steps_by(rank - 1, channels) || !rows_follow) {
    fail(
        "a view can be an image only if its pixels are adjacent, its rows start at whole pixels, "
        "and it has no mask and no moved pointer; pass a compact copy");
  }
}

ChannelOrder checked_order(const AnyTensor& tensor, int rank, const ImageFormat& format) {
  using enum ChannelOrder;
  const std::int64_t channels = channels_of(tensor.shape(), rank);
  const ChannelOrder order = format.order.value_or(channels == 1 ? r : channels == 2 ? rg : rgba);
  if (order_of(order).channels != channels) {
    fail("the order {} has {} channels, but the shape {} gives a pixel {}", to_string(order),
         order_of(order).channels, to_string(tensor.shape()), channels);
  }
  if ((order == bgra || order == argb) && tensor.type.size != 1) {
    fail("the order {} is for 8-bit channels, not {}; use rgba", to_string(order),
         to_string(tensor.type));
  }
  if (order >= intensity && !format.normalized && !is_float(tensor.type.dtype)) {
    fail("the order {} is for floats and normalized integers; use r", to_string(order));
  }
  return order;
}

Value image_of_rank(int rank, Pointer pixels, ImageFormat format) {
  if (!pixels.tensor.storage) fail("an image cannot be null; pass one of a single pixel");
  if (!pixels.inner.empty()) fail("an image cannot hold pointers");
  channel_type_of(pixels.tensor.type, format.normalized);
  check_shape(pixels.tensor.shape(), rank);
  check_layout(pixels, rank);
  format.order = checked_order(pixels.tensor, rank, format);
  Value value(std::move(pixels));
  value.argument.kind = Argument::Kind::image;
  value.argument.image_rank = rank;
  value.argument.format = format;
  return value;
}

}  // namespace

std::string_view to_string(ChannelOrder order) { return order_of(order).name; }

std::string_view to_string(Addressing addressing) {
  constexpr std::array<std::string_view, 5> kSpellings{"none", "clamp_to_edge", "clamp", "repeat",
                                                       "mirrored_repeat"};
  return kSpellings.at(static_cast<std::size_t>(addressing));
}

std::string_view to_string(Filter filter) {
  return filter == Filter::linear ? "linear" : "nearest";
}

Value image(Pointer pixels, ImageFormat format) {
  return image_of_rank(2, std::move(pixels), format);
}

Value image_1d(Pointer pixels, ImageFormat format) {
  return image_of_rank(1, std::move(pixels), format);
}

Value sampler(Sampler settings, std::string name) {
  if (settings.addressing >= Addressing::repeat && !settings.normalized) {
    fail("a sampler with the addressing {} needs normalized coordinates; set `normalized`",
         to_string(settings.addressing));
  }
  Value value({}, {}, std::move(name));
  value.argument.kind = Argument::Kind::sampler;
  value.argument.sampler = settings;
  return value;
}

ImageLayout::ImageLayout(const Invocation& invocation, const Argument& image) {
  const Region& region = invocation.regions.at(image.relocations.at(0).region);
  const Shape& shape = region.layout.shape;
  buffer = region.buffer;
  channel_bytes = region.type.size;
  offset = region.layout.offset * channel_bytes;
  width = shape[image.image_rank - 1];
  height = image.image_rank == 2 ? shape[0] : 1;
  channels = channels_of(shape, image.image_rank);
  row_pitch = (height > 1 ? region.layout.strides[0] : width * channels) * channel_bytes;
  channel_order = order_of(*image.format.order).code;
  channel_type = channel_type_of(image.type, image.format.normalized).code;
}

std::string opencl_format_name(const Argument& image) {
  return fmt::format("CL_{}, {}", boost::to_upper_copy(std::string(to_string(*image.format.order))),
                     channel_type_of(image.type, image.format.normalized).name);
}

}  // namespace kc
