// What must outlive the replacement of a store's image.
#pragma once

#include <cstddef>
#include <vector>

#include "io/store/input_file.hpp"
#include "io/zarr/array.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

struct Remainder {
  /// The files and folders in the store that are no part of its image, such as labels and tables.
  std::vector<std::string> members;
  Records attributes;
};

/// For a new `image` with that many levels. It refuses a store with several images, and one whose remainder would be
/// in the way, out of reach or false. It is empty if there is no store.
Remainder remainder_of(const Location& store, const Description& image, std::size_t levels, Version version);

}  // namespace tamis::io::zarr
