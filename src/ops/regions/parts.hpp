// What the operations on axes and regions share.
#pragma once

#include <array>

#include "plan/builder.hpp"

namespace tamis {

/// The part of each extended axis that the result is, in the order of the shape's axes.
using Parts = std::array<Interval, max_rank>;

/// Appends `gather`, whose tables are set, for the result that `parts` gives.
void append_parts(Builder& builder, Gather gather, const Parts& parts, const Borders& borders);

/// Refuses an image that has no spatial axis, or whose axes are a guess.
void require_space(const Builder& builder);

/// `shape` with `axis`. If that is new, it has length 1 and comes before the first axis that follows it in tczyx.
Shape with_axis(const Shape& shape, Axis axis);

}  // namespace tamis
