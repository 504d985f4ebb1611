#include "io/zarr/codec.hpp"

#include <blosc.h>
#include <bzlib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "core/fail.hpp"
#include "io/samples/bytes.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io::zarr {

namespace {

/// Blosc's own threads and global state are left alone: chunks are shared among ours.
constexpr int blosc_threads = 1;

bool decompress_blosc(std::span<const std::byte> packed, std::span<std::byte> into) {
  std::size_t bytes = 0;
  if (blosc_cbuffer_validate(packed.data(), packed.size(), &bytes) != 0 || bytes != into.size()) return false;
  return blosc_decompress_ctx(packed.data(), into.data(), into.size(), blosc_threads) == std::ssize(into);
}

bool decompress_bzip2(std::span<const std::byte> packed, std::span<std::byte> into) {
  auto bytes = static_cast<unsigned>(into.size());
  auto* const from = reinterpret_cast<char*>(const_cast<std::byte*>(packed.data()));
  return BZ2_bzBuffToBuffDecompress(reinterpret_cast<char*>(into.data()), &bytes, from, packed.size(), 0, 0) == BZ_OK &&
         bytes == into.size();
}

bool decompress_xz(std::span<const std::byte> packed, std::span<std::byte> into) {
  // The strongest preset has a dictionary of 64 MiB, of which only what is filled takes memory.
  std::uint64_t most_memory = 128 << 20;
  std::size_t taken = 0;
  std::size_t given = 0;
  return lzma_stream_buffer_decode(&most_memory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(packed.data()),
                                   &taken, packed.size(), reinterpret_cast<std::uint8_t*>(into.data()), &given,
                                   into.size()) == LZMA_OK &&
         given == into.size();
}

constexpr int blosc_level = 5;
constexpr int zstd_level = 2;
constexpr int gzip_level = 1;

/// These three return the size of the result, or 0.
std::size_t compress_blosc(std::span<const std::byte> samples, DType dtype, std::span<std::byte> into) {
  return std::max(0, blosc_compress_ctx(blosc_level, BLOSC_SHUFFLE, size_of(dtype), samples.size(), samples.data(),
                                        into.data(), into.size(), "lz4", 0, blosc_threads));
}

std::size_t compress_zstd(std::span<const std::byte> samples, std::span<std::byte> into) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstd_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t bytes = ZSTD_compress2(context.get(), into.data(), into.size(), samples.data(), samples.size());
  return ZSTD_isError(bytes) != 0 ? 0 : bytes;
}

std::size_t compress_gzip(std::span<const std::byte> samples, std::span<std::byte> into) {
  const auto stream = std::make_unique<isal_zstream>();
  std::vector<std::uint8_t> scratch(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_stateless_init(stream.get());
  stream->level = gzip_level;
  stream->level_buf = scratch.data();
  stream->level_buf_size = scratch.size();
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(samples.data()));
  stream->avail_in = samples.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(into.data());
  stream->avail_out = into.size();
  return isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0;
}

}  // namespace

std::optional<Compressor> compressor_named(std::string_view name) {
  if (name == "blosc") return Compressor::blosc;
  if (name == "zstd") return Compressor::zstd;
  if (name == "gzip" || name == "zlib") return Compressor::deflate;
  if (name == "bz2" || name == "bzip2") return Compressor::bzip2;
  if (name == "lzma" || name == "xz") return Compressor::xz;
  return std::nullopt;
}

std::int64_t decompressor_bytes(Compressor compressor, std::int64_t bytes) {
  if (compressor == Compressor::bzip2) return 4 << 20;
  return compressor == Compressor::xz ? bytes : 0;
}

bool decompress(Compressor compressor, std::span<const std::byte> packed, std::span<std::byte> into) {
  switch (compressor) {
    case Compressor::blosc: return decompress_blosc(packed, into);
    case Compressor::zstd:
      return ZSTD_decompress(into.data(), into.size(), packed.data(), packed.size()) == into.size();
    case Compressor::deflate: return inflate_whole(packed, into);
    case Compressor::bzip2: return decompress_bzip2(packed, into);
    case Compressor::xz: return decompress_xz(packed, into);
    default:
      if (packed.size() == into.size()) std::ranges::copy(packed, into.begin());
      return packed.size() == into.size();
  }
}

std::span<const std::byte> compress(Compressor compressor, std::span<const std::byte> samples, DType dtype,
                                    std::span<std::byte> into) {
  std::size_t bytes = 0;
  switch (compressor) {
    case Compressor::none: return samples;
    case Compressor::blosc: bytes = compress_blosc(samples, dtype, into); break;
    case Compressor::zstd: bytes = compress_zstd(samples, into); break;
    case Compressor::deflate: bytes = compress_gzip(samples, into); break;
    default: break;
  }
  if (bytes == 0) fail<FileError>("a chunk cannot be compressed; choose another ", "compression"_option);
  return into.first(bytes);
}

JsonValue compressor_entry(Compressor compressor) {
  switch (compressor) {
    case Compressor::blosc:
      return JsonValue::object(
          {{"id", "blosc"}, {"cname", "lz4"}, {"clevel", blosc_level}, {"shuffle", 1}, {"blocksize", 0}});
    // A frame says itself that it has a checksum, and older readers refuse a key for that.
    case Compressor::zstd: return JsonValue::object({{"id", "zstd"}, {"level", zstd_level}});
    case Compressor::deflate: return JsonValue::object({{"id", "gzip"}, {"level", gzip_level}});
    default: return {};
  }
}

JsonValue codec_entry(Compressor compressor, DType dtype) {
  const auto entry = [](const char* name, const JsonValue& settings) {
    return JsonValue::object({{"name", name}, {"configuration", settings}});
  };
  switch (compressor) {
    case Compressor::blosc:
      return entry("blosc", JsonValue::object({{"cname", "lz4"},
                                               {"clevel", blosc_level},
                                               {"shuffle", "shuffle"},
                                               {"typesize", size_of(dtype)},
                                               {"blocksize", 0}}));
    case Compressor::zstd: return entry("zstd", JsonValue::object({{"level", zstd_level}, {"checksum", true}}));
    case Compressor::deflate: return entry("gzip", JsonValue::object({{"level", gzip_level}}));
    default: return {};
  }
}

std::uint32_t checksum_of(std::span<const std::byte> bytes) {
  auto* const data = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U);
}

bool ends_with_checksum(std::span<const std::byte> bytes) {
  const std::int64_t covered = std::ssize(bytes) - checksum_bytes;
  return covered >= 0 && checksum_of(bytes.first(covered)) == load<std::uint32_t>(&bytes[covered], std::endian::little);
}

}  // namespace tamis::io::zarr
