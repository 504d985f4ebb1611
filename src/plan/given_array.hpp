// Arrays that are options: a convolution's kernel, a footprint, a PSF or a transfer function.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plan/builder.hpp"

namespace tamis {

struct GivenArray {
  /// Its spatial axes fill the last slots; t and c have length 1.
  Extents extents;
  /// Dense, and all finite.
  std::vector<double> values;
};

/// Checks the array that `option` gives, and takes a copy.
GivenArray given_array(const Builder& builder, const OptionName& option, const Array& array);

/// Throws `MemoryError` before a file is read as such an array, if it and its copy would not fit the budget.
void require_room_for_given(const std::string& file, const Description& array, const Context& context);

}  // namespace tamis
