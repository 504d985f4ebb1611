// Writes OME-Zarr: version 0.4, which the most viewers read, unless 0.5 is asked for.
#pragma once

#include <memory>

#include "io/pyramid/pyramid.hpp"
#include "io/store/file.hpp"
#include "io/zarr/new_array.hpp"
#include "tamis/io.hpp"

namespace tamis::io::zarr {

/// The standard fixes the order of the axes, and wants at least two of space.
Description in_standard_order(Description description);

/// The levels that the options ask for.
Pyramid chosen_pyramid(const Description& image, const WriteOptions& options, const Chunking& chunking);

/// Its regions have the axes of `own_shape`, which are those of the `pyramid` in any order, or lack some of length 1.
std::unique_ptr<Sink> store_sink(const Path& path, const Shape& own_shape, Pyramid pyramid, const Chunking& chunking,
                                 bool overwrite, const Context& context);

std::unique_ptr<Sink> create_store(const Path& path, const Description& description, const WriteOptions& options,
                                   const Context& context);

}  // namespace tamis::io::zarr
