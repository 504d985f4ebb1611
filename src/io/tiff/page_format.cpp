#include "io/tiff/page_format.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "core/samples.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/codec.hpp"
#include "io/tiff/block_stream.hpp"
#include "io/tiff/handle.hpp"

namespace tamis::io::tiff {

namespace {

/// Several codecs shrink a flat image without bound, so any file may claim this much, and a larger one this ratio.
constexpr std::int64_t always_plausible_bytes = 256 * mib;
constexpr std::int64_t best_ratio = std::int64_t{1} << 16;

/// JPEG 2000 of luma and chroma, although the page says RGB.
constexpr int aperio_luma_compression = 33003;

template <class T>
T field(const PageHandle& handle, std::uint32_t tag, T absent) {
  TIFFGetField(handle.get(), tag, &absent);
  return absent;
}

int short_field(const PageHandle& handle, std::uint32_t tag, std::uint16_t absent) {
  return field(handle, tag, absent);
}

template <class... Parts>
[[noreturn]] void refuse(const PageHandle& handle, const Parts&... parts) {
  fail_file(handle.file().location(), "Tamis cannot decode ", parts..., " in TIFF");
}

void check_compression(const PageHandle& handle, int compression) {
  switch (compression) {
    case COMPRESSION_OJPEG: refuse(handle, "old-style JPEG");
    case 22610:
    case 34934: refuse(handle, "JPEG XR");
    case 34933: refuse(handle, "PNG compression");
    case 50002:
    case 52546: refuse(handle, "JPEG XL");
    default:
      if (has_codec(compression) || is_jpeg_2000(compression) || TIFFIsCODECConfigured(compression) != 0) return;
      const TIFFCodec* const codec = TIFFFindCODEC(compression);
      refuse(handle, "compression ", codec != nullptr ? codec->name : text(compression));
  }
}

DType stored_type(const PageHandle& handle, int sample_format, int bits) {
  using enum DType;
  const auto size_class = std::bit_width(static_cast<unsigned>(std::max(bits - 1, 0) / 8));
  if (bits >= 1 && bits <= 64) {
    if (sample_format == SAMPLEFORMAT_INT) return std::array{int8, int16, int32, int64}.at(size_class);
    if (sample_format == SAMPLEFORMAT_UINT || sample_format == SAMPLEFORMAT_VOID) {
      return std::array{uint8, uint16, uint32, uint64}.at(size_class);
    }
  }
  if (sample_format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64)) {
    return std::array{float16, float32, float64}.at(size_class - 1);
  }
  if (sample_format == SAMPLEFORMAT_COMPLEXIEEEFP && (bits == 64 || bits == 128))
    return bits == 64 ? complex64 : complex128;
  refuse(handle, bits, "-bit ",
         sample_format == SAMPLEFORMAT_IEEEFP       ? "floats"
         : sample_format >= SAMPLEFORMAT_COMPLEXINT ? "complex samples of that kind"
                                                    : "integers");
}

Color color_of(const PageHandle& handle, int photometric, int channels) {
  std::uint16_t extras = 0;
  const std::uint16_t* meanings = nullptr;
  TIFFGetField(handle.get(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  const bool has_alpha = extras == 1 && meanings[0] != EXTRASAMPLE_UNSPECIFIED;
  switch (photometric) {
    case PHOTOMETRIC_RGB:
      if (channels == 3) return Color::rgb;
      if (channels == 4) return has_alpha ? Color::rgba : Color::unknown;
      break;
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
      if (channels == 2 && has_alpha) return Color::gray_alpha;
      break;
    case PHOTOMETRIC_YCBCR: refuse(handle, "YCbCr other than with interleaved JPEG or JPEG 2000");
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB: refuse(handle, "L*a*b* colour");
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV: refuse(handle, "LogLuv colour");
    default: break;
  }
  return channels > 1 ? Color::separate : Color::unknown;
}

int associated_colors_of(const PageHandle& handle, int channels) {
  const std::vector<std::int64_t> extras = handle.directory().numbers(TIFFTAG_EXTRASAMPLES, channels);
  return !extras.empty() && extras.front() == EXTRASAMPLE_ASSOCALPHA ? channels - static_cast<int>(extras.size()) : 0;
}

int predictor_of(const PageHandle& handle, int compression, int bits) {
  const std::int64_t predictor = has_codec(compression) ? handle.directory().number(TIFFTAG_PREDICTOR, 1) : 1;
  if (predictor <= PREDICTOR_NONE) return PREDICTOR_NONE;
  if (predictor > PREDICTOR_FLOATINGPOINT || bits < 8 || bits > 64 || !std::has_single_bit(static_cast<unsigned>(bits)))
    refuse(handle, "predictor ", predictor, " with ", bits, "-bit samples");
  return static_cast<int>(predictor);
}

/// Whether the writer has left a strip out, as it may where one is empty.
bool is_sparse(const Directory& directory) {
  return std::ranges::count(directory.numbers(TIFFTAG_STRIPOFFSETS, mib), 0) > 0;
}

/// Calls `put(i, value)` for `count` stored values.
template <class Put>
void for_each_value(const PageFormat& format, const std::byte* stored, std::int64_t count, const Put& put) {
  const int bits = format.bits;
  const auto next_byte = [&] { return std::to_integer<std::uint64_t>(*stored++); };
  const std::endian order =
      std::has_single_bit(static_cast<unsigned>(bits)) ? std::endian::native : format.odd_byte_order;
  if (bits % 8 == 0 && order == std::endian::little) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::uint64_t value = 0;
      for (int shift = 0; shift < bits; shift += 8) value |= next_byte() << shift;
      put(i, value);
    }
    return;
  }
  // One stream of bits, the most significant first. `spare` holds the unused `left` bits of the last byte.
  std::uint64_t spare = 0;
  int left = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    std::uint64_t value = 0;
    for (int wanted = bits; wanted > 0;) {
      if (left == 0) {
        spare = next_byte();
        left = 8;
      }
      const int taken = std::min(wanted, left);
      left -= taken;
      wanted -= taken;
      value = value << taken | spare >> left;
      spare &= (1U << left) - 1;
    }
    put(i, value);
  }
}

template <class Word>
void unpack_words(const PageFormat& format, const std::byte* stored, std::byte* row) {
  const std::uint64_t flip = format.inverts ? ~std::uint64_t{0} >> (64 - format.bits) : 0;
  const std::uint64_t sign = format.is_signed ? std::uint64_t{1} << (format.bits - 1) : 0;
  // Alpha is not turned over with the grey that it follows.
  const std::int64_t flipped_mask = format.color == Color::gray_alpha && !format.is_planar ? 1 : 0;
  for_each_value(format, stored, format.block_width * format.block_channels(),
                 [&](std::int64_t i, std::uint64_t value) {
                   if ((i & flipped_mask) == 0) value ^= flip;
                   store(row + i * sizeof(Word), static_cast<Word>((value ^ sign) - sign), std::endian::native);
                 });
}

}  // namespace

bool is_jpeg_2000(int compression) {
  return (compression >= aperio_luma_compression && compression <= 33005) || compression == COMPRESSION_JP2000;
}

bool is_indexed(const Directory& directory) { return directory.number(TIFFTAG_PHOTOMETRIC, 1) == PHOTOMETRIC_PALETTE; }

std::vector<Rgb> read_palette(const Directory& directory) {
  const std::vector<std::int64_t> entries = directory.numbers(TIFFTAG_COLORMAP, 3 << 16);
  // The entries should span 16 bits, but some writers store 8.
  const int shift = std::ranges::any_of(entries, [](std::int64_t entry) { return entry > 255; }) ? 8 : 0;
  std::vector<Rgb> palette(entries.size() / 3);
  for (std::size_t i = 0; i < 3 * palette.size(); ++i) {
    palette[i % palette.size()][i / palette.size()] = static_cast<std::uint8_t>(entries[i] >> shift);
  }
  return palette;
}

PageFormat::PageFormat(const PageHandle& handle, const Rendering& rendering)
    : width(field<std::uint32_t>(handle, TIFFTAG_IMAGEWIDTH, 0)),
      height(field<std::uint32_t>(handle, TIFFTAG_IMAGELENGTH, 0)),
      channels(short_field(handle, TIFFTAG_SAMPLESPERPIXEL, 1)),
      is_planar(channels > 1 &&
                short_field(handle, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE),
      is_tiled(TIFFIsTiled(handle.get()) != 0),
      block_width(is_tiled ? field<std::uint32_t>(handle, TIFFTAG_TILEWIDTH, 0) : width),
      block_height(is_tiled ? field<std::uint32_t>(handle, TIFFTAG_TILELENGTH, 0)
                            : std::min<std::int64_t>(field(handle, TIFFTAG_ROWSPERSTRIP, ~std::uint32_t{0}), height)),
      bits(short_field(handle, TIFFTAG_BITSPERSAMPLE, 1)) {
  TIFF* const tiff = handle.get();
  compression = short_field(handle, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  check_compression(handle, compression);
  is_compressed = compression != COMPRESSION_NONE;
  has_scanlines =
      is_compressed && TIFFIsTiled(handle.get()) == 0 && compression != COMPRESSION_JBIG && !is_jpeg_2000(compression);
  if (field<std::uint32_t>(handle, TIFFTAG_IMAGEDEPTH, 1) != 1) refuse(handle, "three-dimensional pages (ImageDepth)");

  const int sample_format = short_field(handle, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  dtype = stored_type(handle, sample_format, bits);
  if (is_jpeg_2000(compression)) {
    if (!is_integer(dtype) || bits > 32) refuse(handle, "JPEG 2000 with floats, or with more than 32 bits,");
    // The codec gives whole samples.
    bits = static_cast<int>(8 * size_of(dtype));
  }
  predictor = predictor_of(handle, compression, bits);
  is_signed = sample_format == SAMPLEFORMAT_INT;
  odd_byte_order = TIFFIsBigEndian(tiff) != 0 ? std::endian::big : std::endian::little;
  // Of those sizes, decoders swap only this one.
  if (is_compressed && bits == 24) odd_byte_order = std::endian::native;

  int photometric = short_field(handle, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !is_planar) {
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    photometric = PHOTOMETRIC_RGB;
  }
  if (is_jpeg_2000(compression) && channels == 3 && dtype == DType::uint8 && !is_planar) {
    is_luma = photometric == PHOTOMETRIC_YCBCR || compression == aperio_luma_compression;
    if (is_luma) photometric = PHOTOMETRIC_RGB;
  }
  color = color_of(handle, photometric, channels);
  if (!is_complex(dtype)) associated_colors = associated_colors_of(handle, channels);
  inverts = photometric == PHOTOMETRIC_MINISWHITE && rendering.inverts && is_integer(dtype);
  if (inverts && bits != short_field(handle, TIFFTAG_BITSPERSAMPLE, 1))
    refuse(handle, "min-is-white JPEG 2000 of that depth");
  if (inverts && is_planar && color == Color::gray_alpha) refuse(handle, "planar min-is-white with alpha");

  const std::int64_t page_bytes = Shape("yxc", {height, width, channels}).count() / 8 * bits;
  stored_row_bytes = ceil_div(block_width * block_channels() * bits, 8);
  const std::int64_t block_bytes = Shape("yx", {block_height, stored_row_bytes}).count();
  handle.check(is_jpeg_2000(compression) ||
               std::cmp_equal(is_tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff), stored_row_bytes));
  const std::int64_t claimed = std::max(page_bytes, block_bytes);
  // Tiles may be left out where they are empty.
  if (!is_compressed && !is_tiled && claimed > handle.file().size() && !is_sparse(handle.directory()))
    check_claim(handle.file(), claimed, 1);
  if (claimed > always_plausible_bytes) check_claim(handle.file(), claimed, best_ratio);

  // libtiff would take a page whose palette is short for grey.
  if (rendering.applies_palette && is_indexed(handle.directory())) {
    const Location& location = handle.file().location();
    if (channels != 1) fail_file(location, "it has a palette and extra channels; use ", "palette"_option("indices"));
    palette = read_palette(handle.directory());
    if (palette.empty() || bits > 16)
      fail_file(location, "its palette is missing or damaged; use ", "palette"_option("indices"));
    channels = 3;
    dtype = DType::uint8;
    color = Color::rgb;
  } else if (rendering.values && is_integer(dtype) && bits <= 16) {
    values = rendering.values;
    dtype = DType::float32;
  }
}

bool PageFormat::unpack(const std::byte* stored, std::byte* row) const {
  bool is_known = true;
  const auto look_up = [&](const auto& table, std::int64_t count) {
    constexpr std::size_t size = sizeof table.front();
    for_each_value(*this, stored, count, [&](std::int64_t i, std::uint64_t index) {
      if (index < table.size()) {
        std::memcpy(row + size * i, &table[index], size);
      } else {
        is_known = false;
      }
    });
    return is_known;
  };
  if (!palette.empty()) return look_up(palette, block_width);
  if (values) return look_up(*values, block_width * block_channels());
  switch (size_of(dtype)) {
    case 1: unpack_words<std::uint8_t>(*this, stored, row); break;
    case 2: unpack_words<std::uint16_t>(*this, stored, row); break;
    case 4: unpack_words<std::uint32_t>(*this, stored, row); break;
    default: unpack_words<std::uint64_t>(*this, stored, row);
  }
  return true;
}

}  // namespace tamis::io::tiff
