// JPEG 2000, through OpenJPEG.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tamis/view.hpp"

namespace tamis::io {

/// What a stream says of itself.
struct Jpeg2000Picture {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t channels = 0;
  int bits = 0;
  bool is_signed = false;
  /// Whether the codec has turned three channels into luma and chroma itself, and back.
  bool transforms_colors = false;
  /// Whether it says that the channels which come out are luma and chroma, or has fewer samples of the last two.
  bool is_luma = false;
};

/// OpenJPEG keeps 32 bits of each sample, and the pieces that it makes them from.
inline constexpr std::int64_t jpeg_2000_bytes_per_sample = 10;

/// Whether these bytes begin a codestream, or a JP2 file around one.
bool begins_jpeg_2000(std::string_view bytes);

/// Decodes into the top left corner of `into`, which has the axes yxc and integers of up to 32 bits, and gets the low
/// bits of each sample. Without a result, `problem` says why the stream is damaged or does not fit.
std::optional<Jpeg2000Picture> decode_jpeg_2000(std::string_view stream, const View& into, int threads,
                                                std::string& problem);

}  // namespace tamis::io
