// Encodes the chunks of a new array, and puts them into their files.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"
#include "io/store/output.hpp"
#include "io/zarr/array.hpp"
#include "tamis/view.hpp"

namespace tamis::io::zarr {

/// Chunks may come in any order, so no shard is ever held in memory: it grows as they come, and gets its index with
/// the last of them.
class ChunkWriter {
 public:
  /// Gets the part of a chunk that lies inside the array, and the number of the worker that calls it.
  using Fill = std::function<void(const Overlap& place, const View& samples, int worker)>;

  /// For the array of that `name` in `folder`, which must outlive this.
  ChunkWriter(const OutputFolder& folder, std::string name, ArrayLayout layout);

  /// What each worker takes, and what all of them take besides.
  static std::int64_t worker_bytes(const ArrayLayout& layout);
  static std::int64_t shared_bytes(const ArrayLayout& layout);

  void write(const BlockCover& chunks, const Workers& workers, const Fill& fill);

 private:
  struct Encoded {
    Buffer buffer;
    std::span<const std::byte> bytes;
  };

  struct OpenShard {
    std::string index;
    std::int64_t bytes = 0;
    std::int64_t chunks_to_come = 0;
  };

  [[nodiscard]] Encoded encode(const Overlap& place, const Fill& fill, int worker) const;
  void append(const Sharding& sharding, const Index& place, std::span<const std::byte> bytes);

  const OutputFolder& folder_;
  Path name_;
  ArrayLayout layout_;
  std::map<Index, OpenShard> shards_;
};

}  // namespace tamis::io::zarr
