// The compressors of Zarr chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "io/metadata/json_value.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

/// The last two are only read.
enum class Compressor { none, blosc, zstd, deflate, bzip2, xz };

/// By its name in Zarr or N5.
std::optional<Compressor> compressor_named(std::string_view name);

/// What `decompress` takes besides its two buffers, for so many bytes of samples.
std::int64_t decompressor_bytes(Compressor compressor, std::int64_t bytes);

/// The most that `bytes` can become.
constexpr std::int64_t compressed_bound(std::int64_t bytes) { return bytes + bytes / 7 + 4096; }

/// False unless `packed` is sound and fills `into` exactly.
bool decompress(Compressor compressor, std::span<const std::byte> packed, std::span<std::byte> into);

/// Returns the part of `into` that it has used, which needs room for `compressed_bound`. Blosc shuffles the bytes of
/// the samples for LZ4, and has no checksum. The other two write theirs, and so are not wrapped in Blosc.
std::span<const std::byte> compress(Compressor compressor, std::span<const std::byte> samples, DType dtype,
                                    std::span<std::byte> into);

/// What `compress` takes besides its two buffers.
inline constexpr std::int64_t compressor_bytes = 2 << 20;

/// What Zarr 2 calls the work of `compress`.
JsonValue compressor_entry(Compressor compressor);
/// What Zarr 3 calls it.
JsonValue codec_entry(Compressor compressor, DType dtype);

inline constexpr std::int64_t checksum_bytes = 4;

/// CRC-32C.
std::uint32_t checksum_of(std::span<const std::byte> bytes);

/// Whether the last bytes are the checksum of those before them.
bool ends_with_checksum(std::span<const std::byte> bytes);

}  // namespace tamis::io::zarr
