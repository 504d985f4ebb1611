// How the pages of a new file are cut into blocks and encoded.
#pragma once

#include <string>

#include "io/store/file.hpp"
#include "io/tiff/tags.hpp"
#include "tamis/io.hpp"

namespace tamis::io::tiff {

struct PageLayout {
  static constexpr std::int64_t tile_side = 512;

  /// Viewers take the levels of a pyramid tile by tile.
  PageLayout(const Description& description, Compression method, bool is_in_pyramid = false);

  /// Whether a page is one strip of samples as they are.
  [[nodiscard]] bool is_plain() const { return compression == Compression::none && !is_tiled; }
  [[nodiscard]] std::int64_t block_bytes() const { return block_height * block_width * channels * size_of(dtype); }
  [[nodiscard]] std::int64_t blocks_across() const;
  [[nodiscard]] std::int64_t blocks() const;

  /// The tags that every page has alike.
  [[nodiscard]] Tags tags() const;
  /// The file's bytes for `block`, whose axes are yxc, and which is cut at the page's edge. Errors name `path`.
  [[nodiscard]] std::string encode(const ConstView& block, const Path& path) const;

  std::int64_t width;
  std::int64_t height;
  /// Colours are interleaved within a page. Other channels have pages of their own.
  int channels;
  DType dtype;
  Compression compression;
  bool is_tiled;
  std::int64_t block_width;
  std::int64_t block_height;
};

}  // namespace tamis::io::tiff
