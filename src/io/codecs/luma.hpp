// Colours that are stored as luma and chroma.
#pragma once

#include <cstdint>

namespace tamis::io {

/// In place, by the full-range conversion of JFIF, which DICOM calls YBR_FULL.
void luma_to_rgb(std::uint8_t* first, std::int64_t pixels, std::int64_t pixel_step, std::int64_t channel_step);

}  // namespace tamis::io
