// Writes labels into the `labels` group of an image, where viewers look for what to show on it.
#pragma once

#include <memory>

#include "io/store/file.hpp"
#include "tamis/io.hpp"

namespace tamis::io::zarr {

/// Whether a path is IMAGE/labels/NAME, with IMAGE a Zarr group or named like one, and NAME of no other format.
bool names_labels(const Path& path);

/// They get the image's version, axes, geometry and levels. Labels that would not lie on it are refused.
std::unique_ptr<Sink> create_labels(const Path& path, const Description& description, const WriteOptions& options,
                                    const Context& context);

}  // namespace tamis::io::zarr
