// Writes a pyramid as OME-TIFF has it: a BigTIFF of tiles, in which each page has its smaller levels as SubIFDs.
#pragma once

#include <memory>

#include "io/pyramid/pyramid.hpp"
#include "io/store/output.hpp"
#include "tamis/io.hpp"

namespace tamis::io::tiff {

/// The levels differ only in y and x.
std::unique_ptr<Sink> pyramid_sink(OutputFile output, Pyramid pyramid, Compression compression, const Context& context);

}  // namespace tamis::io::tiff
