// How the axes of a kernel, which cover the last spatial ones, go with the image's.
#pragma once

#include <vector>

#include "plan/builder.hpp"

namespace tamis {

/// Refuses a kernel of that size that has more axes than the image.
void check_cover(const Builder& builder, const OptionName& option, const Extents& size);

struct OtherSpacing {
  /// The image's, and the kernel's that covers it.
  Axis axis;
  Axis covering;
  /// Both in the image's unit.
  double ours;
  double theirs;
};

/// The axes along which both state a spacing, and these differ.
std::vector<OtherSpacing> other_spacings(const Builder& builder, const Description& kernel);

}  // namespace tamis
