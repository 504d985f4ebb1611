#include "io/zarr/new_array.hpp"

#include <algorithm>
#include <span>

#include "core/arithmetic.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/sample_codes.hpp"

namespace tamis::io::zarr {

namespace {

/// About a megabyte: few enough files, yet little for a viewer to fetch, or for a small budget to hold.
std::int64_t usual_chunk(const Shape& shape, Axis axis) {
  if (!is_spatial(axis)) return 1;
  if (axis == Axis::z) return 32;
  const std::int64_t depth = shape.length(Axis::z);
  return depth > 8 ? 128 : depth > 1 ? 256 : 512;
}

Compressor compressor_for(std::optional<Compression> compression) {
  if (!compression) return Compressor::blosc;
  if (compression == Compression::none) return Compressor::none;
  return compression == Compression::zstd ? Compressor::zstd : Compressor::deflate;
}

void check_lengths(const OptionName& option, const PerAxis<std::int64_t>& lengths) {
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    if (const std::int64_t length = lengths[axis].value_or(1); length < 1) {
      fail<ArgumentError>(option, " is ", length, " on ", letter(axis), "; it must be 1 or more");
    }
  }
}

JsonValue named_entry(const char* name, const char* key, const JsonValue& value) {
  return JsonValue::object({{"name", name}, {"configuration", JsonValue::object({{key, value}})}});
}

JsonValue codecs_entry(const ArrayLayout& layout) {
  const JsonValue bytes = named_entry("bytes", "endian", "little");
  JsonValue codecs = JsonValue::list({bytes});
  if (layout.compressor != Compressor::none) codecs.append(codec_entry(layout.compressor, layout.dtype));
  if (!layout.sharding) return codecs;
  const JsonValue settings =
      JsonValue::object({{"chunk_shape", JsonValue::list(std::span(layout.chunk).first(layout.shape.rank()))},
                         {"codecs", codecs},
                         {"index_codecs", JsonValue::list({bytes, JsonValue::object({{"name", "crc32c"}})})},
                         {"index_location", "end"}});
  return JsonValue::list({JsonValue::object({{"name", "sharding_indexed"}, {"configuration", settings}})});
}

}  // namespace

std::optional<Version> chosen_version(const WriteOptions& options) {
  const std::string stated = options.ome_version.value_or("");
  if (options.ome_version && stated != "0.4" && stated != "0.5") {
    fail<ArgumentError>("ome-version"_option, " is ", quoted_excerpt(stated), "; it must be 0.4 or 0.5");
  }
  if (stated == "0.4" && !options.shards.empty()) {
    fail<ArgumentError>("OME-Zarr 0.4 has no shards; leave out ", "shards"_option, " or ", "ome-version"_option);
  }
  if (stated == "0.5" || !options.shards.empty()) return Version::zarr3;
  return stated.empty() ? std::nullopt : std::optional(Version::zarr2);
}

Chunking::Chunking(const Description& image, const WriteOptions& options, Version version)
    : version_(version), compressor_(compressor_for(options.compression)), shard_(options.shards) {
  check_lengths("chunks"_option, options.chunks);
  check_lengths("shards"_option, options.shards);
  for (const Axis axis : image.shape.axes()) {
    const std::int64_t usual = usual_chunk(image.shape, axis);
    const std::int64_t length = options.chunks[axis].value_or(std::min(usual, shard_[axis].value_or(usual)));
    chunk_.set(axis, length);
    if (const std::int64_t shard = shard_[axis].value_or(length);
        shard % length != 0 && shard < image.shape.length(axis)) {
      fail<ArgumentError>("shards"_option, " is ", shard, " on ", letter(axis),
                          ", which is no multiple of the chunks' ", length, "; change it, or ", "chunks"_option);
    }
  }
  const ArrayLayout first = layout(image);
  if (const std::int64_t bytes = first.chunk_description().bytes(); bytes > ArrayLayout::max_chunk_bytes) {
    fail<ArgumentError>("chunks"_option, " gives chunks of ", readable_bytes(bytes), "; the limit is ",
                        readable_bytes(ArrayLayout::max_chunk_bytes));
  }
  if (first.sharding && first.sharding->count() > ArrayLayout::max_chunks_in_shard) {
    fail<ArgumentError>("shards"_option, " gives shards of ", first.sharding->count(), " chunks; the limit is ",
                        ArrayLayout::max_chunks_in_shard);
  }
}

ArrayLayout Chunking::layout(const Description& level) const {
  ArrayLayout result{level.shape, level.dtype};
  Sharding sharding{.index_has_checksum = true};
  for (std::size_t i = 0; i < level.shape.rank(); ++i) {
    const Axis axis = level.shape.axes()[i];
    const std::int64_t length = level.shape.lengths()[i];
    result.chunk[i] = std::min(chunk(axis), length);
    sharding.chunks[i] = ceil_div(std::min(shard_[axis].value_or(1), length), result.chunk[i]);
  }
  result.compressor = compressor_;
  if (!shard_.empty()) result.sharding = sharding;
  if (version_ == Version::zarr3) result.key_prefix = "c/";
  return result;
}

std::string array_document(const ArrayLayout& layout, Version version, const Path& path) {
  const std::string_view code = code_of(numpy_codes, layout.dtype, "OME-Zarr", path);
  const Index file_lengths = layout.file_lengths();
  const JsonValue lengths = JsonValue::list(std::span(file_lengths).first(layout.shape.rank()));
  const JsonValue zero = is_complex(layout.dtype) ? JsonValue::list({0, 0}) : JsonValue(0);
  if (version == Version::zarr2) {
    return JsonValue::object({{"zarr_format", 2},
                              {"shape", JsonValue::list(layout.shape.lengths())},
                              {"chunks", lengths},
                              {"dtype", text(size_of(layout.dtype) == 1 ? '|' : '<', code)},
                              {"compressor", compressor_entry(layout.compressor)},
                              {"fill_value", zero},
                              {"order", "C"},
                              {"filters", {}},
                              {"dimension_separator", "/"}})
        .indented();
  }
  JsonValue names;
  for (const Axis axis : layout.shape.axes()) names.append(text(letter(axis)));
  return JsonValue::object({{"zarr_format", 3},
                            {"node_type", "array"},
                            {"shape", JsonValue::list(layout.shape.lengths())},
                            {"data_type", name_of(layout.dtype)},
                            {"chunk_grid", named_entry("regular", "chunk_shape", lengths)},
                            {"chunk_key_encoding", named_entry("default", "separator", "/")},
                            {"fill_value", zero},
                            {"codecs", codecs_entry(layout)},
                            {"dimension_names", names}})
      .indented();
}

}  // namespace tamis::io::zarr
