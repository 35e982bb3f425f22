#include "framework/case/images.h"

namespace kc::cases {
namespace {

template <class Enum>
Enum read_enumerator(const Node& node, Enum last) {
  Names names;
  for (int i = 0; i <= static_cast<int>(last); ++i) names.push_back(to_string(Enum(i)));
  return Enum(node.one_of(names));
}

}  // namespace

Value read_image(const Node& settings, Pointer pixels) {
  settings.allow_only({"rank", "order", "normalized"});
  ImageFormat format;
  if (const auto order = settings.find("order")) {
    format.order = read_enumerator(*order, ChannelOrder::luminance);
  }
  if (const auto flag = settings.find("normalized")) format.normalized = flag->boolean();
  const std::optional<Node> rank = settings.find("rank");
  const auto make = rank && rank->integer(1, 2) == 1 ? image_1d : image;
  return settings.blame([&] { return make(std::move(pixels), format); });
}

Value read_sampler(const Node& settings, std::string name) {
  settings.allow_only({"normalized", "addressing", "filter"});
  Sampler read;
  if (const auto flag = settings.find("normalized")) read.normalized = flag->boolean();
  if (const auto mode = settings.find("addressing")) {
    read.addressing = read_enumerator(*mode, Addressing::mirrored_repeat);
  }
  if (const auto mode = settings.find("filter"))
    read.filter = read_enumerator(*mode, Filter::linear);
  return settings.blame([&] { return sampler(read, std::move(name)); });
}

}  // namespace kc::cases
