// What motion is measured against.
#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "tamis/operands.hpp"

namespace tamis {

/// One of the image's own time points, or their mean.
enum class Frame { first, previous, mean };

/// A frame, or a second input with the image's lengths and spacing, and with one time point or as many as the image.
struct Reference {
  Reference() = default;
  Reference(Frame own) : frame(own) {}
  template <std::convertible_to<SecondInput> Image>
  Reference(Image given) : image(std::move(given)) {}

  std::optional<Frame> frame;
  SecondInput image;
};

}  // namespace tamis
