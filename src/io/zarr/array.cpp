#include "io/zarr/array.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/metadata/json.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/sample_codes.hpp"
#include "io/zarr/attributes.hpp"
#include "io/zarr/axes.hpp"

namespace tamis::io::zarr {

namespace {

Shape read_shape(const Json& stated, const Json& names) {
  std::vector<std::int64_t> lengths;
  for (const Json& length : stated.items()) lengths.push_back(length.integer());
  if (lengths.empty() || lengths.size() > max_rank) stated.refuse("a list of 1 to 5 lengths");
  std::vector<StatedAxis> axes;
  for (const Json& item : names.items()) axes.push_back({item.is_text() ? lower_case(item.string()) : ""});
  // Names such as dim_0 say nothing.
  const bool are_telling = axes.size() == lengths.size() && !std::ranges::all_of(axes, &StatedAxis::is_foreign);
  const auto letters = are_telling ? letters_of(axes) : std::nullopt;
  return letters ? Shape(*letters, lengths) : Shape::bare(lengths);
}

Index read_block(const Json& stated, const Shape& shape) {
  const auto items = stated.items();
  if (items.size() != shape.rank()) stated.refuse(text("a list of ", shape.rank(), " lengths"));
  Index block{1, 1, 1, 1, 1};
  std::ranges::transform(items, block.begin(), &Json::integer);
  if (std::ranges::min(block) < 1) stated.refuse("a list of lengths above 0");
  return block;
}

void read_real_fill(const Json& stated, DType dtype, std::byte* into) {
  with_sample_type(dtype, [&]<class Sample>(Sample sample) {
    if constexpr (std::is_integral_v<Sample>) {
      sample = static_cast<Sample>(stated.integer());
    } else if (!stated.is_text()) {
      sample = to_sample<Sample>(stated.number());
    } else if (const std::string word = stated.string(); word.starts_with("0x")) {
      std::uint64_t bits = 0;
      std::from_chars(word.data() + 2, word.data() + word.size(), bits, 16);
      sample = load<Sample>(&bits, std::endian::native);
    } else if (const auto named = parse_number<double>(word)) {
      sample = to_sample<Sample>(*named);
    } else {
      stated.refuse("a number, NaN or Infinity");
    }
    std::memcpy(into, &sample, sizeof sample);
  });
}

void read_fill(const Json& stated, ArrayLayout& layout) {
  if (!stated) return;
  if (!is_complex(layout.dtype)) return read_real_fill(stated, layout.dtype, layout.fill.data());
  const DType part = layout.dtype == DType::complex64 ? DType::float32 : DType::float64;
  const auto parts = stated.items();
  if (parts.size() != 2) stated.refuse("a real and an imaginary part");
  read_real_fill(parts[0], part, layout.fill.data());
  read_real_fill(parts[1], part, layout.fill.data() + size_of(part));
}

/// A codec of numcodecs has a prefix in Zarr 3.
std::string plain_name(const Json& stated) {
  const std::string name = stated.string();
  return name.starts_with("numcodecs.") ? name.substr(name.find('.') + 1) : name;
}

Compressor read_compressor(const Json& stated) {
  const auto compressor = compressor_named(plain_name(stated));
  if (!compressor)
    stated.refuse("blosc, zstd, gzip, zlib, bz2 or lzma, or the filter delta or shuffle, for Tamis to decode it");
  return *compressor;
}

void check_filters(const Json& stated, const ArrayLayout& layout) {
  constexpr std::size_t most = 4;
  if (layout.filters.size() > most) stated.refuse(text("a list within the limit of ", most, " filters"));
  std::int64_t bytes = layout.chunk_description().bytes();
  for (const Filter& filter : layout.filters) {
    if (bytes % filter.element_bytes != 0) stated.refuse("for elements that fill a chunk evenly");
    bytes = filter.filtered_bytes(bytes);
    if (bytes > ArrayLayout::max_chunk_bytes) {
      stated.refuse("for chunks within the limit of " + readable_bytes(ArrayLayout::max_chunk_bytes));
    }
  }
}

char separator_of(const Json& stated, std::string_view otherwise) {
  const std::string separator = stated.string(otherwise);
  if (separator != "." && separator != "/") stated.refuse(". or /");
  return separator[0];
}

ArrayLayout read_version_2(const Json& array, const Location& folder) {
  ArrayLayout layout{read_shape(array["shape"], Json(folder / ".zattrs")["_ARRAY_DIMENSIONS"])};
  const StoredType type = read_numpy_type(array["dtype"]);
  layout.dtype = type.dtype;
  layout.byte_order = type.order;
  layout.is_boolean = array["dtype"].string().ends_with("b1");
  read_fill(array["fill_value"], layout);
  read_chunk(array["chunks"], layout);
  const std::string order = array["order"].string("C");
  if (order != "C" && order != "F") array["order"].refuse("C or F");
  if (order == "F") std::reverse(layout.chunk_order.begin(), layout.chunk_order.begin() + layout.shape.rank());
  for (const Json& stated : array["filters"].items()) {
    const auto filter = read_filter(stated["id"].string(), stated);
    if (!filter) stated["id"].refuse("the filter delta or shuffle for Tamis to decode it");
    layout.filters.push_back(*filter);
  }
  check_filters(array["filters"], layout);
  if (array["compressor"]) layout.compressor = read_compressor(array["compressor"]["id"]);
  // Stores of OME-Zarr 0.2 have nested folders without saying so.
  const Json separator = array["dimension_separator"];
  layout.may_be_nested = !separator && folder.store().is_remote();
  const bool is_nested = !separator && !layout.may_be_nested && (folder / "0").is_folder();
  layout.separator = separator_of(separator, is_nested ? "/" : ".");
  return layout;
}

/// A codec without settings may be just its name.
Json name_of_codec(const Json& codec) { return codec.is_text() ? codec : codec["name"]; }

std::endian endian_of(const Json& codec) {
  return codec["configuration"]["endian"].string() == "big" ? std::endian::big : std::endian::little;
}

void transpose(const Json& stated, ArrayLayout& layout) {
  const auto order = stated.numbers(layout.shape.rank());
  constexpr std::array<double, max_rank> positions{0, 1, 2, 3, 4};
  if (!stated || !std::is_permutation(order.begin(), order.end(), positions.begin())) stated.refuse("an order of axes");
  const Index before = layout.chunk_order;
  for (std::size_t i = 0; i < order.size(); ++i) layout.chunk_order[i] = before[static_cast<std::size_t>(order[i])];
}

/// In Zarr 3, delta works on the samples, and its result goes through the codec that gives them their byte order.
void fit_delta(const Json& codecs, ArrayLayout& layout) {
  for (Filter& filter : layout.filters) {
    if (filter.kind != Filter::Kind::delta) continue;
    const bool is_plain = &filter == layout.filters.data() && filter.elements.dtype == layout.dtype &&
                          filter.elements.order == std::endian::little && std::ranges::is_sorted(layout.chunk_order);
    if (!is_plain)
      codecs.refuse("a list with delta first, for the array's type, and no transpose, for Tamis to decode it");
    filter.elements.order = filter.differences.order = layout.byte_order;
  }
}

void read_chunk_codecs(const Json& codecs, ArrayLayout& layout) {
  for (const Json& codec : codecs.items()) {
    const std::string name = plain_name(name_of_codec(codec));
    if (layout.has_checksum) name_of_codec(codec).refuse("before crc32c for Tamis to decode it");
    if (name == "transpose") {
      transpose(codec["configuration"]["order"], layout);
    } else if (name == "bytes" || name == "endian") {
      layout.byte_order = endian_of(codec);
    } else if (name_of_codec(codec).string() == "crc32c") {
      layout.has_checksum = true;
    } else if (const auto filter = read_filter(name, codec["configuration"])) {
      if (layout.compressor != Compressor::none)
        name_of_codec(codec).refuse("before the compressor for Tamis to decode it");
      layout.filters.push_back(*filter);
    } else if (std::exchange(layout.compressor, read_compressor(name_of_codec(codec))) != Compressor::none) {
      codecs.refuse("a list with one compressor for Tamis to decode it");
    }
  }
  check_filters(codecs, layout);
  fit_delta(codecs, layout);
}

Sharding read_sharding(const Json& settings, const Json& shard_shape, const ArrayLayout& layout) {
  Sharding sharding{read_block(shard_shape, layout.shape), settings["index_location"].string() == "start"};
  std::int64_t room = ArrayLayout::max_chunks_in_shard;
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    if (sharding.chunks[i] % layout.chunk[i] != 0) shard_shape.refuse("a multiple of the chunks in a shard");
    sharding.chunks[i] /= layout.chunk[i];
    room /= sharding.chunks[i];
  }
  if (room == 0)
    shard_shape.refuse(text("for shards within the limit of ", ArrayLayout::max_chunks_in_shard, " chunks"));
  for (const Json& codec : settings["index_codecs"].items()) {
    const std::string name = name_of_codec(codec).string();
    if (name != "bytes" && name != "crc32c") name_of_codec(codec).refuse("bytes or crc32c in the index of a shard");
    if (name == "bytes") sharding.index_order = endian_of(codec);
    if (name == "crc32c") sharding.index_has_checksum = true;
  }
  return sharding;
}

ArrayLayout read_version_3(const Json& array) {
  ArrayLayout layout{read_shape(array["shape"], array["dimension_names"])};
  const std::string type = array["data_type"].is_text() ? array["data_type"].string() : "";
  const auto dtype = type == "bool" ? DType::uint8 : find_named<DType>(type);
  if (!dtype) array["data_type"].refuse("a type of number for Tamis to read it");
  layout.dtype = *dtype;
  layout.is_boolean = type == "bool";
  read_fill(array["fill_value"], layout);
  if (array["chunk_grid"]["name"].string() != "regular") array["chunk_grid"]["name"].refuse("regular");
  if (!array["storage_transformers"].items().empty()) array["storage_transformers"].refuse("empty");

  const Json keys = array["chunk_key_encoding"];
  const bool has_old_keys = name_of_codec(keys).string() == "v2";
  if (!has_old_keys && name_of_codec(keys).string() != "default") name_of_codec(keys).refuse("default or v2");
  layout.separator = separator_of(keys["configuration"]["separator"], has_old_keys ? "." : "/");
  if (!has_old_keys) layout.key_prefix = {'c', layout.separator};

  const Json file_shape = array["chunk_grid"]["configuration"]["chunk_shape"];
  const auto codecs = array["codecs"].items();
  if (codecs.empty()) array["codecs"].refuse("a list of codecs");
  if (codecs.size() == 1 && name_of_codec(codecs[0]).string() == "sharding_indexed") {
    const Json settings = codecs[0]["configuration"];
    read_chunk(settings["chunk_shape"], layout);
    read_chunk_codecs(settings["codecs"], layout);
    layout.sharding = read_sharding(settings, file_shape, layout);
  } else {
    read_chunk(file_shape, layout);
    read_chunk_codecs(array["codecs"], layout);
  }
  return layout;
}

}  // namespace

std::int64_t Sharding::count() const {
  return std::accumulate(chunks.begin(), chunks.end(), std::int64_t{1}, std::multiplies{});
}

Index Sharding::shard_of(const Index& place) const {
  Index shard{};
  std::ranges::transform(place, chunks, shard.begin(), std::divides{});
  return shard;
}

std::int64_t Sharding::entry_of(const Index& place) const {
  std::int64_t number = 0;
  for (std::size_t i = 0; i < max_rank; ++i) number = number * chunks[i] + place[i] % chunks[i];
  return number;
}

Index ArrayLayout::file_lengths() const {
  Index lengths = chunk;
  if (sharding) std::ranges::transform(chunk, sharding->chunks, lengths.begin(), std::multiplies{});
  return lengths;
}

std::string ArrayLayout::key(const Index& place) const {
  std::string result = key_prefix;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    if (i > 0) result += separator;
    result += std::to_string(place[is_n5 ? shape.rank() - 1 - i : i]);
  }
  return result;
}

void read_chunk(const Json& stated, ArrayLayout& layout) {
  layout.chunk = read_block(stated, layout.shape);
  if (layout.is_n5) std::reverse(layout.chunk.begin(), layout.chunk.begin() + layout.shape.rank());
  std::int64_t room = ArrayLayout::max_chunk_bytes / size_of(layout.dtype);
  for (const std::int64_t length : layout.chunk) room /= length;
  if (room == 0) stated.refuse("for chunks within the limit of " + readable_bytes(ArrayLayout::max_chunk_bytes));
}

std::optional<ArrayLayout> read_array_layout(const Location& folder) {
  prefetch_documents(folder);
  if (const Json node(folder / "zarr.json"); node["node_type"].string() == "array") return read_version_3(node);
  if (const Json array(folder / ".zarray"); array) return read_version_2(array, folder);
  return std::nullopt;
}

}  // namespace tamis::io::zarr
