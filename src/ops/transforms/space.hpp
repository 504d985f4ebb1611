// Grids as maps into physical space, and what follows from joining such maps.
#pragma once

#include <optional>

#include "ops/transforms/remapping.hpp"

namespace tamis {

/// Headers hold directions as float32, or as text with few digits. They count as equal if no part differs by more.
inline constexpr double same_direction = 1e-4;

/// Headers hold their numbers as float32, so grids that are meant to meet miss by up to this, in samples.
inline constexpr double header_slack = 1e-4;

/// Applies `first`, and then `second`.
SpaceMap joined_maps(const SpaceMap& first, const SpaceMap& second);

/// Nothing if it flattens space.
std::optional<SpaceMap> inverse_map(const SpaceMap& map);

/// The shape of the builder's image with the spatial lengths of `model`. It refuses one with other spatial axes.
Shape shape_like(const Builder& builder, const Description& model);

/// From the samples of `result` on the grid of `model`, through space and there through `motion`, to those of the
/// builder's image. `motion` works on x, y and z in that order. As in ITK, a spacing that is not stated is 1, an origin
/// 0, and an orientation that of the axes themselves.
SpaceMap map_between_grids(const Builder& builder, const Shape& result, const Geometry& model,
                           const SpaceMap& motion = identity_map);

/// Gives the image the place of `model` in space. Its times stay.
void take_place_of(Description& image, const Geometry& model);

/// Follows a resampling through `map`, so that all that the image shows keeps its place in space.
void follow_map(Description& image, const SpaceMap& map);

}  // namespace tamis
