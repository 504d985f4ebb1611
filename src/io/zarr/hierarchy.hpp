// Finds the images of a store: its multiscales, the series of bioformats2raw, the fields of a plate, and label images.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/zarr/ome.hpp"

namespace tamis::io::zarr {

struct ImageInStore {
  std::string name;
  std::function<StoredImage(int level)> describe;
  bool is_attachment = false;
  int levels = 1;
};

/// Attachments come last, so that the others have the numbers that their store gives them. It may find none.
std::vector<ImageInStore> images_in(const Location& store);

}  // namespace tamis::io::zarr
