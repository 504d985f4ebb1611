#include "io/tiff/page_layout.hpp"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "core/host_copy.hpp"
#include "core/samples.hpp"
#include "io/samples/codec.hpp"
#include "io/store/local.hpp"
#include "io/tiff/handle.hpp"
#include "io/tiff/predictor.hpp"

namespace tamis::io::tiff {

namespace {

static_assert(std::endian::native == std::endian::little, "uncompressed tiles are written as they are in memory");

/// ImageJ reads no tiles, so they are kept for planes that no program would take whole, or row by row.
bool is_huge(std::int64_t width, std::int64_t height) {
  return width * height > gib || (width > 65535 && height >= PageLayout::tile_side);
}

int page_channels(const Description& description) {
  const std::int64_t channels = description.shape.length(Axis::c);
  // Only channels with pages of their own can have names and colours.
  if (channels > 4 || description.color == Color::separate || !description.channel_names.empty()) return 1;
  if (description.color == Color::unknown && !description.displays.empty()) return 1;
  const bool looks_like_color = channels >= 3 && description.shape.axes().back() == Axis::c;
  return description.color != Color::unknown || looks_like_color ? static_cast<int>(channels) : 1;
}

int compression_code(Compression compression) {
  switch (compression) {
    case Compression::deflate: return COMPRESSION_ADOBE_DEFLATE;
    case Compression::lzw: return COMPRESSION_LZW;
    case Compression::zstd: return COMPRESSION_ZSTD;
    default: return COMPRESSION_NONE;
  }
}

int sample_format(DType dtype) {
  if (is_complex(dtype)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (!is_integer(dtype)) return SAMPLEFORMAT_IEEEFP;
  const bool is_signed =
      dtype == DType::int8 || dtype == DType::int16 || dtype == DType::int32 || dtype == DType::int64;
  return is_signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// Differences between neighbours compress better, but ImageJ undoes them only for small integers, and not after
/// deflate.
bool predicts(const PageLayout& layout) {
  const bool is_safe = layout.compression == Compression::lzw || layout.compression == Compression::zstd;
  return is_safe && is_integer(layout.dtype) && size_of(layout.dtype) <= 2;
}

/// libtiff would leave the checksum out.
std::string zstd_compressed(const PageLayout& layout, std::string& samples, std::int64_t rows) {
  const std::int64_t row_bytes = std::ssize(samples) / rows;
  for (std::int64_t y = 0; y < rows && predicts(layout); ++y) {
    take_differences({reinterpret_cast<std::byte*>(&samples[y * row_bytes]), layout.block_width, layout.channels,
                      static_cast<int>(size_of(layout.dtype))});
  }
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) fail<MemoryError>("there is no memory for Zstandard");
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(samples.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), bytes.data(), bytes.size(), samples.data(), samples.size());
  if (ZSTD_isError(size) != 0) fail<MemoryError>("Zstandard failed: ", ZSTD_getErrorName(size));
  bytes.resize(size);
  return bytes;
}

/// Has libtiff write `samples` as the one strip of a file in memory.
std::string compressed(const PageLayout& layout, std::string& samples, std::int64_t rows, const Path& path) {
  const MemoryHandle handle(local(path));
  const auto set = [&](std::uint32_t tag, std::int64_t value) {
    handle.check(TIFFSetField(handle.get(), tag, static_cast<std::uint32_t>(value)) == 1);
  };
  set(TIFFTAG_IMAGEWIDTH, layout.block_width);
  set(TIFFTAG_IMAGELENGTH, rows);
  set(TIFFTAG_ROWSPERSTRIP, rows);
  set(TIFFTAG_SAMPLESPERPIXEL, layout.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(layout.dtype));
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, compression_code(layout.compression));
  if (predicts(layout)) set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  // libtiff's own level takes much longer, and gains next to nothing on noisy samples.
  if (layout.compression == Compression::deflate) set(TIFFTAG_ZIPQUALITY, 4);
  handle.check(TIFFWriteEncodedStrip(handle.get(), 0, samples.data(), std::ssize(samples)) >= 0);
  return handle.bytes().substr(TIFFGetStrileOffset(handle.get(), 0), TIFFGetStrileByteCount(handle.get(), 0));
}

}  // namespace

PageLayout::PageLayout(const Description& description, Compression method, bool is_in_pyramid)
    : width(description.shape.length(Axis::x)),
      height(description.shape.length(Axis::y)),
      channels(page_channels(description)),
      dtype(description.dtype),
      compression(method),
      is_tiled(is_in_pyramid || is_huge(width, height)),
      block_width(is_tiled ? std::min(tile_side, round_up(width, 16)) : width),
      block_height(is_tiled ? std::min(tile_side, round_up(height, 16)) : height) {
  if (is_tiled || is_plain()) return;
  block_height = std::clamp<std::int64_t>(band_bytes / (width * channels * size_of(dtype)), 1, height);
}

std::int64_t PageLayout::blocks_across() const { return ceil_div(width, block_width); }

std::int64_t PageLayout::blocks() const { return ceil_div(height, block_height) * blocks_across(); }

Tags PageLayout::tags() const {
  const auto shorts = [](std::int64_t value, int count = 1) {
    return TagValue::numbers(TIFF_SHORT, std::vector(count, value));
  };
  const auto long_value = [](std::int64_t value) { return TagValue::numbers(TIFF_LONG, {value}); };
  Tags tags{{TIFFTAG_IMAGEWIDTH, long_value(width)},
            {TIFFTAG_IMAGELENGTH, long_value(height)},
            {TIFFTAG_BITSPERSAMPLE, shorts(8 * size_of(dtype), channels)},
            {TIFFTAG_COMPRESSION, shorts(compression_code(compression))},
            {TIFFTAG_PHOTOMETRIC, shorts(channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)},
            {TIFFTAG_SAMPLESPERPIXEL, shorts(channels)},
            {TIFFTAG_XRESOLUTION, TagValue::rational(1)},
            {TIFFTAG_YRESOLUTION, TagValue::rational(1)},
            {TIFFTAG_RESOLUTIONUNIT, shorts(RESUNIT_NONE)},
            {is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, long_value(block_height)}};
  if (is_tiled) tags[TIFFTAG_TILEWIDTH] = long_value(block_width);
  if (channels > 1) tags[TIFFTAG_PLANARCONFIG] = shorts(PLANARCONFIG_CONTIG);
  if (channels % 2 == 0) tags[TIFFTAG_EXTRASAMPLES] = shorts(EXTRASAMPLE_UNASSALPHA);
  if (predicts(*this)) tags[TIFFTAG_PREDICTOR] = shorts(PREDICTOR_HORIZONTAL);
  if (sample_format(dtype) != SAMPLEFORMAT_UINT) tags[TIFFTAG_SAMPLEFORMAT] = shorts(sample_format(dtype), channels);
  return tags;
}

std::string PageLayout::encode(const ConstView& block, const Path& path) const {
  // A tile at the edge is filled up with zeros, but the last strip is only as long as it needs to be.
  const auto lengths = block.shape().lengths();
  const std::int64_t rows = is_tiled ? block_height : lengths[0];
  const Description whole{Shape("yxc", {rows, block_width, channels}), dtype};
  std::string samples(whole.bytes(), '\0');
  copy_on_host(block, View(samples.data(), whole).part({}, {lengths[0], lengths[1], channels}));
  if (compression == Compression::none) return samples;
  if (compression == Compression::zstd) return zstd_compressed(*this, samples, rows);
  return compressed(*this, samples, rows, path);
}

}  // namespace tamis::io::tiff
