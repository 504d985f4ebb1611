// Reads regions of an array of chunks.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/zarr/array.hpp"
#include "tamis/context.hpp"
#include "tamis/source.hpp"

namespace tamis::io::zarr {

/// One image of a store: which array it is, and what the attributes around that say about it.
struct StoredImage {
  Location folder;
  /// Its shape is that of the description.
  ArrayLayout layout;
  Description description;
  std::vector<std::string> notes{};
};

/// It refuses a huge array of which nothing has been written.
std::unique_ptr<Source> array_source(StoredImage image, const Context& context);

}  // namespace tamis::io::zarr
