// How the arrays of a new store are cut up, and the documents that say so.
#pragma once

#include <optional>
#include <string>

#include "io/store/file.hpp"
#include "io/zarr/array.hpp"
#include "tamis/io.hpp"

namespace tamis::io::zarr {

/// The one that the options ask for, if any.
std::optional<Version> chosen_version(const WriteOptions& options);

/// What all the levels of an image have in common.
class Chunking {
 public:
  /// For an image with its axes in the standard's order.
  Chunking(const Description& image, const WriteOptions& options, Version version);

  [[nodiscard]] Version version() const { return version_; }
  /// The length of a chunk in an image that is large enough.
  [[nodiscard]] std::int64_t chunk(Axis axis) const { return chunk_[axis].value_or(1); }
  /// Its chunks and shards reach no further than they must.
  [[nodiscard]] ArrayLayout layout(const Description& level) const;

 private:
  Version version_;
  Compressor compressor_;
  PerAxis<std::int64_t> chunk_;
  PerAxis<std::int64_t> shard_;
};

/// The `.zarray` or the `zarr.json`. Errors name `path`.
std::string array_document(const ArrayLayout& layout, Version version, const Path& path);

}  // namespace tamis::io::zarr
