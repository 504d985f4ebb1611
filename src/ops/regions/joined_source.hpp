// Many files as one second input, so that a run's slabs do not shrink with their number.
#pragma once

#include <span>

#include "tamis/operands.hpp"

namespace tamis {

/// Each of `parts` has a source. They have one type, and the lengths of `shape` except along `axis`.
SecondInput joined_source(std::span<const SecondInput> parts, const Shape& shape, Axis axis);

}  // namespace tamis
