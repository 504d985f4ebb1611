#include "io/codecs/luma.hpp"

#include "core/samples.hpp"

namespace tamis::io {

void luma_to_rgb(std::uint8_t* first, std::int64_t pixels, std::int64_t pixel_step, std::int64_t channel_step) {
  for (std::int64_t i = 0; i < pixels; ++i) {
    std::uint8_t* const pixel = first + i * pixel_step;
    const double luma = pixel[0];
    const double blue = pixel[channel_step] - 128;
    const double red = pixel[2 * channel_step] - 128;
    pixel[0] = to_sample<std::uint8_t>(luma + 1.402 * red);
    pixel[channel_step] = to_sample<std::uint8_t>(luma - 0.344136 * blue - 0.714136 * red);
    pixel[2 * channel_step] = to_sample<std::uint8_t>(luma + 1.772 * blue);
  }
}

}  // namespace tamis::io
