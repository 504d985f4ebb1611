#include "io/zarr/chunk_reader.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tamis::io::zarr {

namespace {

/// A mode and a rank of two bytes each, and then four bytes for each length and for the number of samples.
constexpr std::int64_t longest_n5_header = 4 + 4 * (max_rank + 1);

template <class... Parts>
[[noreturn]] void fail_chunk(const Location& file, const Parts&... parts) {
  fail_file(file, "the chunk is truncated or damaged: ", parts...);
}

}  // namespace

ChunkReader::ChunkReader(Location folder, ArrayLayout layout)
    : folder_(std::move(folder)),
      layout_(std::move(layout)),
      sharding_(layout_.sharding.value_or(Sharding{})),
      sizes_{layout_.chunk_description().bytes()} {
  for (const Filter& filter : layout_.filters) sizes_.push_back(filter.filtered_bytes(sizes_.back()));
  stored_bytes_ =
      (is_plain() ? sizes_.back() : compressed_bound(sizes_.back())) + (layout_.is_n5 ? longest_n5_header : 0);
}

std::int64_t ChunkReader::memory_bytes() const {
  const auto stages = std::min<std::int64_t>(std::ssize(layout_.filters), 2);
  return sizes_.front() + stages * std::ranges::max(sizes_) + (is_plain() ? 0 : stored_bytes_) +
         decompressor_bytes(layout_.compressor, sizes_.back());
}

std::optional<InputFile> ChunkReader::find_file(const Index& place) const {
  std::string key = layout_.key(place);
  if (auto file = InputFile::find(folder_ / key, {std::nullopt, stored_bytes_})) return file;
  if (!layout_.may_be_nested || layout_.shape.rank() == 1) return std::nullopt;
  std::ranges::replace(key, '.', '/');
  return InputFile::find(folder_ / key, {std::nullopt, stored_bytes_});
}

ShardIndex ChunkReader::read_index(const Index& shard_place) const {
  ShardIndex index{folder_ / layout_.key(shard_place)};
  const std::int64_t bytes = sharding_.index_bytes();
  const auto file = InputFile::find(index.shard, {sharding_.index_first ? 0 : -bytes, bytes});
  if (!file) return index;
  file->require(0, bytes);
  index.shard_bytes = file->size();
  index.entries.resize(bytes);
  file->read(sharding_.index_first ? 0 : index.shard_bytes - bytes, index.entries.data(), bytes);
  if (sharding_.index_has_checksum && !ends_with_checksum(std::as_bytes(std::span(index.entries)))) {
    fail_file(index.shard, "the shard is truncated or damaged: the checksum of its index is wrong");
  }
  return index;
}

std::optional<Extent> ChunkReader::find_in_shard(const ShardIndex& index, const Index& place) const {
  if (index.entries.empty()) return std::nullopt;
  const char* const entry = &index.entries[sharding_.entry_of(place) * Sharding::entry_bytes];
  const Extent extent{load<std::int64_t>(entry, sharding_.index_order),
                      load<std::int64_t>(entry + 8, sharding_.index_order)};
  if (extent.offset == -1 && extent.bytes == -1) return std::nullopt;
  if (extent.offset < 0 || extent.bytes < 1 ||
      extent.bytes > std::min(stored_bytes_, index.shard_bytes - extent.offset)) {
    fail_file(index.shard, "the shard is truncated or damaged: it has ", index.shard_bytes,
              " bytes, and its index puts ", extent.bytes, " at byte ", extent.offset, " for ", sizes_.front(),
              " of samples");
  }
  return extent;
}

InputFile ChunkReader::open_shard(const ShardIndex& index, const Extent& part) {
  auto file = InputFile::find(index.shard, {part.offset, part.bytes});
  if (!file || file->size() != index.shard_bytes) fail_file(index.shard, "it changed while it was being read");
  return *std::move(file);
}

ConstView ChunkReader::decode(const InputFile& file, Extent extent, const Index& place, Buffer& buffer) const {
  Description chunk = layout_.chunk_description();
  if (layout_.is_n5) chunk.shape = chunk.shape.with_lengths(read_n5_header(file, place, extent));
  if (layout_.filters.empty()) {
    unpack(file, extent, chunk.bytes(), buffer, sizes_.front());
  } else {
    Buffer filtered;
    unpack(file, extent, sizes_.back(), filtered, sizes_.back());
    for (std::size_t i = layout_.filters.size(); i-- > 1;) {
      Buffer before = make_buffer(sizes_[i]);
      layout_.filters[i].undo(filtered.get(), std::span(before.get(), sizes_[i]));
      filtered = std::move(before);
    }
    if (!buffer) buffer = make_buffer(sizes_.front());
    layout_.filters.front().undo(filtered.get(), std::span(buffer.get(), sizes_.front()));
  }
  if (layout_.byte_order != std::endian::native) swap_bytes(buffer.get(), chunk.bytes(), layout_.dtype);

  Index strides{};
  std::int64_t stride = size_of(chunk.dtype);
  for (std::size_t i = chunk.shape.rank(); i-- > 0;) {
    strides[layout_.chunk_order[i]] = stride;
    stride *= chunk.shape.lengths()[layout_.chunk_order[i]];
  }
  return {buffer.get(), chunk, strides};
}

/// A chunk at the edge may be whole, or end with the array.
Index ChunkReader::read_n5_header(const InputFile& file, const Index& place, Extent& extent) const {
  const std::size_t rank = layout_.shape.rank();
  std::array<std::byte, longest_n5_header> header{};
  const std::int64_t got = file.read_some(0, header.data(), std::ssize(header));
  const auto number = [&](std::size_t i) { return load<std::uint32_t>(&header[4 + 4 * i], std::endian::big); };
  const auto mode = load<std::uint16_t>(header.data(), std::endian::big);
  const auto header_bytes = static_cast<std::int64_t>(4 + 4 * (rank + mode));
  if (mode > 1 || got < header_bytes || load<std::uint16_t>(&header[2], std::endian::big) != rank) {
    fail_chunk(file.location(), "it does not begin with the ", rank, " lengths of a block of N5");
  }
  Index lengths{1, 1, 1, 1, 1};
  for (std::size_t i = 0; i < rank; ++i) {
    lengths[i] = number(rank - 1 - i);
    const std::int64_t inside = std::min(layout_.chunk[i], layout_.shape.lengths()[i] - place[i] * layout_.chunk[i]);
    if (lengths[i] < inside || lengths[i] > layout_.chunk[i]) {
      fail_chunk(file.location(), "it states a length of ", lengths[i], " where the array needs ", inside);
    }
  }
  if (mode == 1 && number(rank) != layout_.shape.with_lengths(lengths).count()) {
    fail_file(file.location(), "it holds items of varying length, such as label multisets, which Tamis does not read");
  }
  extent = {header_bytes, extent.bytes - header_bytes};
  return lengths;
}

void ChunkReader::unpack(const InputFile& file, const Extent& extent, std::int64_t bytes, Buffer& buffer,
                         std::int64_t room) const {
  if (is_plain() ? extent.bytes != bytes : extent.bytes > compressed_bound(bytes)) {
    fail_chunk(file.location(), "it has ", extent.bytes, " bytes for ", bytes, " of samples");
  }
  if (!buffer) buffer = make_buffer(room);
  if (is_plain()) return file.read(extent.offset, buffer.get(), bytes);
  const Buffer stored = make_buffer(extent.bytes);
  file.read(extent.offset, stored.get(), extent.bytes);
  std::span<const std::byte> packed(stored.get(), extent.bytes);
  if (layout_.has_checksum) {
    if (!ends_with_checksum(packed)) fail_chunk(file.location(), "its checksum is wrong");
    packed = packed.first(packed.size() - checksum_bytes);
  }
  if (!decompress(layout_.compressor, packed, std::span(buffer.get(), bytes))) {
    fail_chunk(file.location(), "it cannot be decompressed");
  }
}

}  // namespace tamis::io::zarr
