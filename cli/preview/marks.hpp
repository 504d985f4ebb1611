// What a preview draws of objects: labels, their outlines, and points.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "preview/panels.hpp"
#include "tamis/table.hpp"

namespace tamis::cli {

/// A label has the same colour in every picture, and 0 is black.
void paint_labels(const View& picture, const Panel& panel, std::span<const std::int64_t> labels);
void paint_outlines(const View& picture, const Panel& panel, std::span<const std::int64_t> labels);

/// Places in an image, in samples.
using Points = std::vector<PerAxis<double>>;

/// The rows of the first time point. The table comes from `file`.
Points points_of(const Table& table, const Shape& image, std::string_view file);

/// A ring around each point that is nearer to the panel's slice than the ring's radius.
void paint_rings(const View& picture, const Panel& panel, const Shape& image, const Points& points);

}  // namespace tamis::cli
