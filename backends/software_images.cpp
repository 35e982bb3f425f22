#include "backends/software_images.h"

#include <cstddef>

#include "framework/core/images.h"

namespace kc {
namespace {

struct Descriptor {
  std::uint64_t pixels;
  std::uint64_t row_pitch;
  std::int32_t width;
  std::int32_t height;
  std::uint32_t order;
  std::uint32_t type;
  std::uint32_t channels;
  std::uint32_t channel_bytes;
  std::uint64_t faults;
};

}  // namespace

std::optional<DescribedImages> describe_images(const Call& call, const Invocation& invocation,
                                               std::uint64_t faults) {
  std::optional<DescribedImages> described;
  for (std::size_t i = 0; i < invocation.arguments.size(); ++i) {
    const Argument& argument = invocation.arguments[i];
    if (argument.kind != Argument::Kind::image) continue;
    if (!described) described = {{.kernel = call.kernel, .buffers = call.buffers}, invocation};
    const ImageLayout image(invocation, argument);
    const Descriptor descriptor{.row_pitch = image.row_pitch,
                                .width = static_cast<std::int32_t>(image.width),
                                .height = static_cast<std::int32_t>(image.height),
                                .order = image.channel_order,
                                .type = image.channel_type,
                                .channels = static_cast<std::uint32_t>(image.channels),
                                .channel_bytes = static_cast<std::uint32_t>(image.channel_bytes),
                                .faults = faults == 0 ? 0 : faults + i * kImageFaultBytes};

    std::vector<Buffer>& buffers = described->call.buffers;
    Invocation& lowered = described->invocation;
    // The pointer to the pixels moves from the argument to the start of the descriptor.
    lowered.stored_pointers.push_back({buffers.size(), argument.relocations.at(0)});
    lowered.arguments[i].relocations = {{.region = lowered.regions.size()}};
    lowered.regions.push_back({.name = "the descriptor of " + argument.name,
                               .buffer = buffers.size(),
                               .layout = Layout::row_major({sizeof descriptor})});
    buffers.push_back({std::make_shared<Storage>(std::as_bytes(std::span(&descriptor, 1)))});
  }
  return described;
}

}  // namespace kc
