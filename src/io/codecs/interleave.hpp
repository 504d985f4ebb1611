// Rearrangements of bytes that come before a compression, or go with a camera.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tamis/view.hpp"

namespace tamis::io {

/// `from` has the first byte of every sample, then the second of each, and so on, and then any bytes left over.
void interleave_bytes(std::span<const std::byte> from, std::byte* into, std::int64_t sample_bytes);

/// Copies views with the axes yxc. It is quick where a few interleaved channels go to planes of their own.
void copy_pixels(const ConstView& from, const View& into);

/// Exchanges the first and the third channel of each pixel.
void swap_red_and_blue(std::byte* first, std::int64_t pixels, std::int64_t channels, std::int64_t sample_bytes);

}  // namespace tamis::io
