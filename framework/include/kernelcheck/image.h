#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kc {

/// What a pixel's channels mean, in the order in which they lie in memory.
enum class ChannelOrder : std::uint8_t { r, a, rg, ra, rgba, bgra, argb, intensity, luminance };

/// The type of a channel is that of the tensor's elements.
struct ImageFormat {
  std::optional<ChannelOrder> order;  ///< By default `r`, `rg` or `rgba`, as the shape has it.
  /// The 8- or 16-bit integers stand for floats in [0, 1], or in [-1, 1] if they are signed.
  bool normalized = false;
};

enum class Addressing : std::uint8_t { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
enum class Filter : std::uint8_t { nearest, linear };

/// An OpenCL `sampler_t`.
struct Sampler {
  bool normalized = false;  ///< Coordinates run from 0 to 1, and not in pixels.
  Addressing addressing = Addressing::clamp_to_edge;
  Filter filter = Filter::nearest;
};

/// The enumerator's name.
std::string_view to_string(ChannelOrder order);
std::string_view to_string(Addressing addressing);
std::string_view to_string(Filter filter);

}  // namespace kc
