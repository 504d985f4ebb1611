// The middle slices of the first time point, laid out as
//
//   xy  zy
//   xz
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tamis/context.hpp"
#include "tamis/source.hpp"

namespace tamis::cli {

struct Panel {
  Axis down;
  Axis across;
  /// The axis that it cuts in the middle.
  Axis through;
  std::int64_t top;
  std::int64_t left;
  std::int64_t height;
  std::int64_t width;
  /// What the image would take along `through`, in the same pixels.
  std::int64_t depth;
};

/// In true proportion.
std::vector<Panel> lay_out(const Description& image);

/// A plane of the panel's size for each of the first channels.
std::vector<float> read_intensities(Source& source, std::int64_t channels, const Panel& panel, const Context& context);
std::vector<std::int64_t> read_labels(Source& source, const Panel& panel, const Context& context);

/// Red, green and blue, from 0 to 1.
using Tint = std::array<float, 3>;

/// A gray picture takes the red.
void set_pixel(const View& picture, const Panel& panel, std::int64_t y, std::int64_t x, const Tint& tint);

}  // namespace tamis::cli
