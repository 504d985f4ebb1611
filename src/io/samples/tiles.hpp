// Images that a microscope stores as pictures: one for each plane, or a mosaic of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/store/input_file.hpp"
#include "tamis/context.hpp"
#include "tamis/source.hpp"

namespace tamis::io {

inline constexpr std::int64_t max_compressed_tile_bytes = gib;
inline constexpr std::int64_t max_tiles_in_plane = 100'000;

struct Tile {
  std::int64_t t = 0;
  /// The first of its channels.
  std::int64_t c = 0;
  std::int64_t z = 0;
  Interval y;
  Interval x;
  /// What the format knows it by.
  std::int64_t number = 0;
  bool is_compressed = false;
};

struct TiledImage {
  Description description;
  /// Where several lie on one place, the last is seen. Where none does, the samples are 0.
  std::vector<Tile> tiles;
  /// How many channels a tile has. They are interleaved.
  std::int64_t channels = 1;
  /// Whether blue is stored first.
  bool is_bgr = false;
  /// The bytes after each row of a tile.
  std::int64_t row_padding = 0;
  std::vector<std::string> notes{};

  /// The bytes of the file that hold a tile's samples. Any number of threads may call these two.
  std::function<Interval(const Tile&)> locate{};
  /// Makes of those what an uncompressed tile would hold, in a view with the axes yxc. False if they are damaged.
  std::function<bool(const Tile&, std::span<const std::byte>, const View&)> decode{};
};

/// Drops the tiles of the time points that an acquisition did not finish, with a note, and returns how many are left.
/// It refuses any other gap among the `planes_each` places along c and z.
std::int64_t keep_complete_times(const Location& location, std::int64_t stated_times, std::int64_t planes_each,
                                 TiledImage& image);

/// Refuses an image that its file is too small for.
std::unique_ptr<Source> tiled_source(std::shared_ptr<const InputFile> file, TiledImage image, const Context& context);

}  // namespace tamis::io
