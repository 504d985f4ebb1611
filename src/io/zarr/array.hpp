// How one array of Zarr 2, Zarr 3 or N5 is laid out in its folder.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/store/location.hpp"
#include "io/zarr/codec.hpp"
#include "io/zarr/filter.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

/// OME-Zarr 0.4 is in Zarr 2, and 0.5 in Zarr 3.
enum class Version { zarr2, zarr3 };

/// A file that holds several chunks, and an index of their offsets and sizes.
struct Sharding {
  /// An offset and a size.
  static constexpr std::int64_t entry_bytes = 16;

  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t index_bytes() const {
    return count() * entry_bytes + (index_has_checksum ? checksum_bytes : 0);
  }
  /// For the chunk at `place`: the place of its shard, and its number in that one's index.
  [[nodiscard]] Index shard_of(const Index& place) const;
  [[nodiscard]] std::int64_t entry_of(const Index& place) const;

  Index chunks{1, 1, 1, 1, 1};
  bool index_first = false;
  bool index_has_checksum = false;
  std::endian index_order = std::endian::little;
};

struct ArrayLayout {
  static constexpr std::int64_t max_chunk_bytes = std::int64_t{1} << 30;
  static constexpr std::int64_t max_chunks_in_shard = 1 << 20;

  /// With the axes that the array names, or else bare.
  Shape shape;
  DType dtype = DType::uint8;
  /// The samples are then 0 and 1 in uint8.
  bool is_boolean = false;
  std::endian byte_order = std::endian::little;
  /// One sample, in the machine's byte order: what a missing chunk is made of.
  std::array<std::byte, 16> fill{};

  /// Chunks are stored whole, even where they reach beyond the array.
  Index chunk{1, 1, 1, 1, 1};
  /// Positions of the axes as a chunk stores them, slowest first.
  Index chunk_order{0, 1, 2, 3, 4};
  /// In the order in which the writer applied them.
  std::vector<Filter> filters{};
  Compressor compressor = Compressor::none;
  bool has_checksum = false;
  std::optional<Sharding> sharding{};

  /// A file's name is these, and then its place in the grid.
  std::string key_prefix{};
  char separator = '/';
  /// A file may have slashes in its name after all. That cannot be told beforehand where folders cannot be listed.
  bool may_be_nested = false;
  /// Names then go from the fastest axis to the slowest, and each chunk begins with its own lengths.
  bool is_n5 = false;

  /// Whether its samples are labels is for the image to say, so an operation on a chunk does not ask.
  [[nodiscard]] Description chunk_description() const {
    return {.shape = shape.with_lengths(chunk), .dtype = dtype, .content = Content::intensities};
  }
  /// Those of a shard, or else of a chunk.
  [[nodiscard]] Index file_lengths() const;
  [[nodiscard]] std::string key(const Index& place) const;
};

/// Empty if the folder is not that of an array.
std::optional<ArrayLayout> read_array_layout(const Location& folder);

/// Sets `layout.chunk`, within its limit.
void read_chunk(const Json& stated, ArrayLayout& layout);

}  // namespace tamis::io::zarr
