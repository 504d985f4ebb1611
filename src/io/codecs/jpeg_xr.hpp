// JPEG XR, through jxrlib.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/view.hpp"

namespace tamis::io {

/// Fills `into`, which is dense and has the axes yxc, with blue before green and red.
/// False unless the stream is sound and is a picture of that size and type.
bool decode_jpeg_xr(std::span<const std::byte> original, const View& into);

}  // namespace tamis::io
