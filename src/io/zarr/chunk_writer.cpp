#include "io/zarr/chunk_writer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"

namespace tamis::io::zarr {

namespace {

/// Chunks go into a shard in their order, so that it does not depend on the threads. Each worker encodes so many
/// before that, and seldom waits for the slowest.
constexpr std::int64_t chunks_per_turn = 4;

}  // namespace

ChunkWriter::ChunkWriter(const OutputFolder& folder, std::string name, ArrayLayout layout)
    : folder_(folder), name_(std::move(name)), layout_(std::move(layout)) {}

std::int64_t ChunkWriter::worker_bytes(const ArrayLayout& layout) {
  const std::int64_t bytes = layout.chunk_description().bytes();
  const bool has_tables = layout.compressor == Compressor::zstd || layout.compressor == Compressor::deflate;
  return bytes + (layout.sharding ? chunks_per_turn : 1) * compressed_bound(bytes) +
         (has_tables ? compressor_bytes : 0);
}

std::int64_t ChunkWriter::shared_bytes(const ArrayLayout& layout) {
  constexpr std::int64_t per_shard = 160;
  if (!layout.sharding) return 0;
  return BlockCover(layout.file_lengths(), {}, layout.shape).count() * (layout.sharding->index_bytes() + per_shard);
}

void ChunkWriter::write(const BlockCover& chunks, const Workers& workers, const Fill& fill) {
  if (!layout_.sharding) {
    return workers.for_each(chunks.count(), [&](std::int64_t number, int worker) {
      const Overlap place = chunks[number];
      const Encoded chunk = encode(place, fill, worker);
      const File file = folder_.create(name_ / layout_.key(place.block));
      file.write(0, chunk.bytes.data(), std::ssize(chunk.bytes));
      file.flush();
    });
  }
  const Sharding sharding = *layout_.sharding;
  const std::int64_t batch = workers.count() * chunks_per_turn;
  for (std::int64_t first = 0; first < chunks.count(); first += batch) {
    std::vector<Encoded> encoded(std::min(batch, chunks.count() - first));
    workers.for_each(std::ssize(encoded),
                     [&](std::int64_t i, int worker) { encoded[i] = encode(chunks[first + i], fill, worker); });
    for (std::int64_t i = 0; i < std::ssize(encoded); ++i) append(sharding, chunks[first + i].block, encoded[i].bytes);
  }
}

ChunkWriter::Encoded ChunkWriter::encode(const Overlap& place, const Fill& fill, int worker) const {
  const Description whole = layout_.chunk_description();
  Buffer buffer = make_buffer(whole.bytes());
  const View inside = View(buffer.get(), whole).part({}, place.lengths);
  if (inside.shape() != whole.shape) std::memset(buffer.get(), 0, whole.bytes());
  fill(place, inside, worker);
  const std::span<const std::byte> samples(buffer.get(), whole.bytes());
  if (layout_.compressor == Compressor::none) return {std::move(buffer), samples};
  Buffer packed = make_buffer(compressed_bound(whole.bytes()));
  const auto bytes =
      compress(layout_.compressor, samples, whole.dtype, std::span(packed.get(), compressed_bound(whole.bytes())));
  return {std::move(packed), bytes};
}

void ChunkWriter::append(const Sharding& sharding, const Index& place, std::span<const std::byte> bytes) {
  const Index shard_place = sharding.shard_of(place);
  const Path name = name_ / layout_.key(shard_place);
  const auto [found, is_new] = shards_.try_emplace(shard_place);
  OpenShard& shard = found->second;
  if (is_new) {
    // Bits that are all set stand for no chunk, as beyond the array's edge.
    shard.index.assign(sharding.index_bytes(), '\xff');
    shard.chunks_to_come = 1;
    for (std::size_t i = 0; i < layout_.shape.rank(); ++i) {
      const std::int64_t along = ceil_div(layout_.shape.lengths()[i], layout_.chunk[i]);
      shard.chunks_to_come *= std::min(sharding.chunks[i], along - shard_place[i] * sharding.chunks[i]);
    }
  }
  const File file = is_new ? folder_.create(name) : folder_.reopen(name);
  file.write(shard.bytes, bytes.data(), std::ssize(bytes));
  char* const entry = &shard.index[sharding.entry_of(place) * Sharding::entry_bytes];
  store<std::int64_t>(entry, shard.bytes, sharding.index_order);
  store<std::int64_t>(entry + 8, std::ssize(bytes), sharding.index_order);
  shard.bytes += std::ssize(bytes);
  if (--shard.chunks_to_come == 0) {
    const std::size_t covered = shard.index.size() - checksum_bytes;
    store(&shard.index[covered], checksum_of(std::as_bytes(std::span(shard.index)).first(covered)),
          std::endian::little);
    file.write(shard.bytes, shard.index);
    shards_.erase(found);
  }
  file.flush();
}

}  // namespace tamis::io::zarr
