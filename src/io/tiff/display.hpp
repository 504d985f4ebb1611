// Between a channel's Display and a lookup table.
#pragma once

#include <cstdint>
#include <vector>

#include "io/metadata/channels.hpp"
#include "tamis/description.hpp"

namespace tamis::io::tiff {

/// Each may have a table, so a file with more channels than this gets none.
inline constexpr std::int64_t max_displays = 1 << 14;

/// Only the colour, if the table is a ramp from black to it.
Display display_of_table(std::vector<Rgb> table);

/// 256 colours. They are greys for a display that has neither colour nor table.
std::vector<Rgb> table_of(const Display& display);

/// From the bits 16 to 23, 8 to 15 and 0 to 7.
constexpr Rgb unpacked_color(std::int64_t bits) {
  return {static_cast<std::uint8_t>(bits >> 16), static_cast<std::uint8_t>(bits >> 8), static_cast<std::uint8_t>(bits)};
}

constexpr std::uint32_t packed_color(const Rgb& color) { return color[0] << 16 | color[1] << 8 | color[2]; }

}  // namespace tamis::io::tiff
