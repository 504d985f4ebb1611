// Finds and decodes the chunks of an array.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/samples/bytes.hpp"
#include "io/store/input_file.hpp"
#include "io/zarr/array.hpp"
#include "tamis/view.hpp"

namespace tamis::io::zarr {

/// Where a chunk lies in its file.
struct Extent {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

struct ShardIndex {
  Location shard;
  std::int64_t shard_bytes = 0;
  /// Empty if the shard is missing.
  std::string entries{};
};

/// Any number of threads may use it at once, each with its own buffer. Places are those in the grid of chunks.
class ChunkReader {
 public:
  ChunkReader(Location folder, ArrayLayout layout);

  [[nodiscard]] const ArrayLayout& layout() const { return layout_; }
  /// The most that a sound chunk takes in its file.
  [[nodiscard]] std::int64_t stored_bytes() const { return stored_bytes_; }
  /// What a call to `decode` takes at most, its buffer included.
  [[nodiscard]] std::int64_t memory_bytes() const;

  /// The file of a chunk that has one to itself. Empty if it is missing.
  [[nodiscard]] std::optional<InputFile> find_file(const Index& place) const;

  /// Of the shard at that place in the grid of shards.
  [[nodiscard]] ShardIndex read_index(const Index& shard_place) const;
  /// Empty if the shard lacks the chunk.
  [[nodiscard]] std::optional<Extent> find_in_shard(const ShardIndex& index, const Index& place) const;
  /// For reading `part` of it.
  [[nodiscard]] static InputFile open_shard(const ShardIndex& index, const Extent& part);

  /// At least what the chunk has inside the array. It lies in `buffer`, which is allocated if it is empty.
  ConstView decode(const InputFile& file, Extent extent, const Index& place, Buffer& buffer) const;
  /// What stands for a chunk that was never written.
  [[nodiscard]] ConstView missing() const { return {layout_.fill.data(), layout_.chunk_description(), Index{}}; }

 private:
  [[nodiscard]] bool is_plain() const { return layout_.compressor == Compressor::none && !layout_.has_checksum; }
  /// Takes N5's header off `extent`, and returns the lengths in it.
  Index read_n5_header(const InputFile& file, const Index& place, Extent& extent) const;
  /// Into `buffer`, which gets `room` if it is empty.
  void unpack(const InputFile& file, const Extent& extent, std::int64_t bytes, Buffer& buffer, std::int64_t room) const;

  Location folder_;
  ArrayLayout layout_;
  Sharding sharding_;
  /// Of a chunk before each filter, and after the last.
  std::vector<std::int64_t> sizes_;
  std::int64_t stored_bytes_;
};

}  // namespace tamis::io::zarr
