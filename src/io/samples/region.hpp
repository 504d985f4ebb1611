// Regions of an image, and indices carried from one order of axes to another.
#pragma once

#include <string>
#include <string_view>

#include "tamis/source.hpp"
#include "tamis/view.hpp"

namespace tamis::io {

/// Throws unless `view` is in host memory, has the axes and type of `image`, and fits inside it from `start` on.
void check_region(const Description& image, const Index& start, const ConstView& view);

/// Whether a region of those lengths from `start` on holds the last sample of `whole`.
bool has_last_sample(const Shape& whole, const Index& start, const Shape& region);

/// That takes a sequential source to the checksums at the ends of its streams.
void read_last_sample(Source& source);

/// Without the axes of length 1, other than y and x.
Shape squeezed(const Shape& shape);

/// Such as "5 x 64 x 64".
std::string lengths_text(const Shape& shape);

/// `index`, which is in the order of the axes `from`, in the order of the axes `to`. Axes new there get `absent`.
Index reordered(const Index& index, std::string_view from, std::string_view to, std::int64_t absent = 0);

}  // namespace tamis::io
