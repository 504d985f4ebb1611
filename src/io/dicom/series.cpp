#include "io/dicom/series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/dicom/depth.hpp"
#include "io/dicom/grid.hpp"
#include "io/samples/region.hpp"

namespace tamis::io::dicom {

namespace {

/// Slices may each have their own slope and intercept, and all must fit.
DType common_type(const Frames& frames) {
  const DType first = frames[0]->file->encoding.type;
  bool is_as_stored = true;
  DType widest = DType::int16;
  for (const Frame* frame : frames) {
    const Encoding& encoding = frame->file->encoding;
    is_as_stored = is_as_stored && frame->rescale == Rescale{} && encoding.type == first;
    widest = std::max(widest, rescaled_type(encoding.type, encoding.bits_stored, frame->rescale));
  }
  return is_as_stored ? first : widest;
}

Shape shape_of(const Pixels& pixels, const Grid& grid, std::int64_t depth) {
  const Shape all =
      pixels.channels > 1
          ? Shape("tzyxc", {grid.times, depth, pixels.rows, pixels.columns, pixels.channels})
          : Shape("tczyx", {grid.times, std::ssize(grid.channel_names), depth, pixels.rows, pixels.columns});
  return squeezed(all);
}

void describe_space(const Depth& depth, Description& description) {
  const Frame& first = *depth.slices[0][0];
  Geometry& geometry = description.geometry;
  if (first.spacing) {
    set_spacing(description, Axis::x, (*first.spacing)[0]);
    set_spacing(description, Axis::y, (*first.spacing)[1]);
  }
  set_spacing(description, Axis::z, depth.spacing.value_or(0));
  // A single slice has no z axis, but the formats that place it in space state how deep it is.
  const double thickness = std::abs(first.file->slice_spacing.value_or(first.file->thickness.value_or(0)));
  if (depth.slices.size() == 1 && first.is_placed && thickness > 0) geometry.spacing.set(Axis::z, thickness);
  if (first.spacing || first.position || geometry.spacing[Axis::z]) geometry.unit = Unit::mm;
  if (first.directions) geometry.orientation = {(*first.directions)[0], (*first.directions)[1], depth.direction};
  if (first.position) set_origin(geometry, *first.position);
}

/// Where each slice has a window of its own, a channel's range takes them all in.
std::vector<Display> displays_of(const Grid& grid, std::size_t depth) {
  std::vector<Display> displays(grid.channel_names.size());
  for (std::size_t i = 0; i < grid.planes.size(); ++i) {
    const Frame* const frame = grid.planes[i];
    if (frame == nullptr) continue;
    Display& display = displays[i / depth % displays.size()];
    if (const auto window = frame->window) {
      const Range so_far = display.range.value_or(*window);
      display.range = {std::min(so_far.low, window->low), std::max(so_far.high, window->high)};
    }
    for (int grey = 255; frame->file->is_inverted && display.table.size() < 256; --grey) {
      display.table.emplace_back().fill(static_cast<std::uint8_t>(grey));
    }
  }
  if (std::ranges::count(displays, Display{}) == std::ssize(displays)) displays.clear();
  return displays;
}

}  // namespace

Series arrange(const Location& name, const Stack& stack, const ReadOptions& options) {
  if (stack.problem) std::rethrow_exception(stack.problem);
  const Header& file = *stack.frames[0]->file;
  const Pixels& pixels = file.encoding.pixels;
  const Depth depth = find_depth(name, stack.frames, options.spacing[Axis::z].has_value());
  Grid grid = find_grid(name, depth.slices);
  const bool has_channels = grid.channel_names.size() > 1;
  if (has_channels && pixels.channels > 1) {
    fail_file(name, "its frames are in colour and also differ as channels do ('", grid.channel_names[0], "' and '",
              grid.channel_names[1], "'), so no axis is left for that; open the files of one channel");
  }
  Description description{shape_of(pixels, grid, std::ssize(depth.slices)), common_type(stack.frames)};
  describe_space(depth, description);
  set_spacing(description, Axis::t, grid.time_step.value_or(0));
  if (file.holds_labels) description.content = Content::labels;
  if (pixels.channels > 1) {
    description.color = Color::rgb;
  } else {
    description.displays = displays_of(grid, depth.slices.size());
  }
  if (has_channels) {
    description.color = Color::separate;
    description.channel_names = std::move(grid.channel_names);
  }
  return {std::move(description), std::move(grid.planes), std::move(grid.notes)};
}

}  // namespace tamis::io::dicom
