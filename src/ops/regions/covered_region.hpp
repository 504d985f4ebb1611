// The part of an image's grid that another image covers.
#pragma once

#include <optional>

#include "plan/builder.hpp"
#include "tamis/ops/pad.hpp"

namespace tamis {

/// Along the spatial axes that the two share. It follows from their geometry, unless `place` says where `pad` put the
/// model. It refuses a model whose samples are not on the grid of the builder's image.
PerAxis<Interval> covered_region(const Builder& builder, const Description& model, std::optional<Place> place);

/// Gives `image`, which is that region, the model's own numbers, from which the rounding in headers may have moved it.
void take_place_of(Description& image, const Description& model);

}  // namespace tamis
