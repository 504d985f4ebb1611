// Whether a second input goes with an image.
#pragma once

#include "plan/builder.hpp"

namespace tamis {

/// Refuses one that does not, and gives its lengths along the axes of the builder's image. If its own axes are a guess,
/// they take the names that fit.
Shape match_second_input(const Builder& builder, const OptionName& option, SecondInput& second, bool by_index);

/// What differs between the places of two images: "spacing", "orientation", "origin" or nothing.
std::string_view misfit(const Description& own, const Description& other);

/// Such as "z=5, y=64, x=64".
std::string named_lengths(const Shape& shape);

}  // namespace tamis
