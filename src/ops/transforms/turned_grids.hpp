// Resizing onto a grid whose axes point in other directions.
#pragma once

#include "plan/builder.hpp"
#include "tamis/ops/resize.hpp"

namespace tamis {

/// If the image's axes are those of `model` but exchanged or reversed, it appends the copies that undo that. It returns
/// whether they then agree; they do too if the two have no place in space.
bool align_axes(Builder& builder, const Description& model);

/// For a grid at any other angle.
void resize_obliquely(Builder& builder, const Resize& options, const Description& model);

}  // namespace tamis
