// The distance map, for the operations that are made of it.
#pragma once

#include <optional>

#include "plan/builder.hpp"

namespace tamis {

/// Goes on with the distance to the nearest 0 as float32: in the spacing's unit, or such that a step along the finest
/// axis is `finest_step`.
void append_distance(Builder& builder, std::optional<float> finest_step = {});

}  // namespace tamis
