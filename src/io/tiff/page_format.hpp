// How a page stores its pixels, and how they become samples.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tamis/description.hpp"

namespace tamis::io::tiff {

class Directory;
class PageHandle;

/// Which of a page's display settings become part of its samples.
struct Rendering {
  bool applies_palette = true;
  /// Min-is-white samples are turned over, so that 0 is black.
  bool inverts = true;
  /// The user has asked for the indices of a palette, which are labels.
  bool gives_indices = false;
  /// If set, what each stored number of up to 16 bits stands for.
  std::shared_ptr<const std::vector<float>> values{};
  /// Zeiss's depths, and the offsets and sizes of its strips, depart from the standard.
  bool is_lsm = false;
};

/// For a value of the Compression tag.
bool is_jpeg_2000(int compression);

bool is_indexed(const Directory& directory);
/// A page's colour map, or nothing.
std::vector<Rgb> read_palette(const Directory& directory);

struct PageFormat {
  /// Refuses by name what cannot be decoded, and sizes that the file cannot hold.
  PageFormat(const PageHandle& handle, const Rendering& rendering);

  /// The size of the page once read.
  [[nodiscard]] std::int64_t bytes() const { return height * width * channels * size_of(dtype); }
  /// Its size in a file, if it is in uncompressed strips.
  [[nodiscard]] std::int64_t stored_bytes() const { return height * stored_row_bytes * planes(); }
  /// Planar channels are each in blocks of their own.
  [[nodiscard]] int planes() const { return is_planar ? channels : 1; }
  [[nodiscard]] int block_channels() const { return is_planar ? 1 : channels; }
  /// False if stored rows are samples already.
  [[nodiscard]] bool needs_unpacking() const {
    return bits != 8 * size_of(dtype) || inverts || !palette.empty() || values;
  }
  /// Turns one stored row of a block into samples. False if it has an index that the palette lacks.
  [[nodiscard]] bool unpack(const std::byte* stored, std::byte* row) const;

  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 1;
  DType dtype = DType::uint8;
  Color color = Color::unknown;
  bool is_planar = false;
  /// How many channels are stored multiplied by the alpha that follows them.
  int associated_colors = 0;

  /// Blocks are strips or tiles.
  bool is_tiled = false;
  std::int64_t block_width = 0;
  std::int64_t block_height = 0;
  std::int64_t stored_row_bytes = 0;
  int compression = 1;
  int predictor = 1;
  bool is_compressed = false;
  /// Whether a block can be decoded row by row.
  bool has_scanlines = false;
  /// Whether the page says that its JPEG 2000 was made from luma and chroma.
  bool is_luma = false;

  int bits = 8;
  bool is_signed = false;
  /// Of stored samples of three, five, six or seven bytes.
  std::endian odd_byte_order = std::endian::big;
  bool inverts = false;
  std::vector<Rgb> palette;
  std::shared_ptr<const std::vector<float>> values;
};

}  // namespace tamis::io::tiff
