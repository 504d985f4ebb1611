// How the geometry and the meaning of the channels follow the samples.
#pragma once

#include <cstdint>

#include "plan/steps/step.hpp"
#include "tamis/description.hpp"

namespace tamis {

/// Where a step along a spatial axis leads.
const Direction& direction_of(const Orientation& orientation, Axis axis);

/// A length of `from` in the unit of `to`, if both state one.
double in_unit_of(const Geometry& to, const Geometry& from, double length);

/// How far the model's origin is from `own`'s, along `axis` and in its unit. The axes need not be at right angles.
double distance_along(const Geometry& own, const Geometry& model, Axis axis);

/// Whether it is known how two images lie to each other: along the spatial axes that they share, both state a spacing
/// and either an origin. A missing origin is 0.
bool states_places(const Description& own, const Description& other);

/// `values` but for the one along `dropped`.
PerAxis<double> without(const PerAxis<double>& values, Axis dropped);

/// Follows an axis whose new sample j lies at coordinate first + j * step of the old ones.
/// Channels that are made in this way lose their names, their colours and their displays.
void follow_grid(Description& image, Axis axis, long double first, long double step);

/// Follows an axis whose `old_length` samples were copied as `pick` says. `image` has the new shape.
void follow_pick(Description& image, Axis axis, const Pick& pick, std::int64_t old_length);

}  // namespace tamis
