// What the XML of a LIF file says of one image.
#pragma once

#include <cstdint>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "io/store/location.hpp"
#include "tamis/description.hpp"

namespace tamis::io::lif {

inline constexpr std::int64_t max_channels = 16'384;

/// A dimension whose steps are images of their own, such as the tiles of a scan.
struct Repeat {
  const char* label;
  std::int64_t count;
  std::int64_t stride;
};

/// Strides and offsets are in bytes.
struct Layout {
  Description description;
  /// In the order of its axes. That of c only says where the axis belongs, unless the image is in colour.
  Index strides{};
  std::vector<std::int64_t> channel_offsets;
};

/// The slowest first. `image` is the element Image.
std::vector<Repeat> repeats_of(const pugi::xml_node& image);

/// Of one step of those. The offsets and strides lie within `most_bytes`.
Layout layout_of(const pugi::xml_node& image, std::int64_t most_bytes, const Location& location);

}  // namespace tamis::io::lif
