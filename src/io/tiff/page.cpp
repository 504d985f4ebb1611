#include "io/tiff/page.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "core/host_copy.hpp"
#include "io/codecs/jpeg_2000.hpp"
#include "io/codecs/luma.hpp"
#include "io/samples/codec.hpp"
#include "io/tiff/predictor.hpp"

namespace tamis::io::tiff {

namespace {

/// libtiff's directory, a codec's tables and its window.
constexpr std::int64_t decoder_bytes = 512 * kib;
/// A long stream has a longer window.
constexpr std::int64_t streaming_bytes = 8 * mib;

}  // namespace

Page::Page(const Location& location, std::int64_t directory, const Rendering& rendering, bool decodes_by_row)
    : handle_(location, directory, rendering.is_lsm),
      format_(handle_, rendering),
      decodes_by_row_(decodes_by_row && format_.has_scanlines),
      is_lsm_(rendering.is_lsm),
      is_bit_reversed_(handle_.directory().number(TIFFTAG_FILLORDER, 1) == FILLORDER_LSB2MSB) {
  // LZW has no checksum to miss, and libtiff also knows its form from before the standard.
  const bool suits_libtiff = format_.compression == COMPRESSION_LZW && !decodes_by_row_ && !is_lsm_;
  if (has_codec(format_.compression) && !suits_libtiff)
    stream_.emplace(handle_.file(), format_.compression, is_bit_reversed_);
}

std::int64_t Page::band_rows() const {
  const std::int64_t row_bytes = format_.block_width * format_.block_channels() * size_of(format_.dtype);
  return std::clamp<std::int64_t>(band_bytes / row_bytes, 1, format_.block_height);
}

std::int64_t Page::memory_bytes() const {
  const std::int64_t blocks =
      format_.planes() * ceil_div(format_.height, format_.block_height) * ceil_div(format_.width, format_.block_width);
  const std::int64_t band = band_rows() * format_.block_width * format_.block_channels() * size_of(format_.dtype);
  // Besides a decoded block, libtiff holds the encoded one, which noise can make half as large again.
  const std::int64_t whole_block = format_.block_height * format_.stored_row_bytes * 5 / 2;
  std::int64_t decoding = decodes_by_row_ ? streaming_bytes : whole_block;
  if (is_jpeg_2000(format_.compression))
    decoding += format_.block_height * format_.block_width * format_.block_channels() * jpeg_2000_bytes_per_sample;
  if (decodes_by_row_ && !stream_) {
    const std::vector<std::int64_t> counts = handle_.directory().numbers(TIFFTAG_STRIPBYTECOUNTS, blocks);
    decoding += std::min(counts.empty() ? whole_block : std::ranges::max(counts), handle_.file().size());
  }
  return decoder_bytes + 16 * blocks + 2 * band + (format_.is_compressed ? decoding : 0);
}

void Page::read(const Index& start, const View& into) {
  const auto lengths = into.shape().lengths();
  const auto within = [](std::int64_t at, std::int64_t end, std::int64_t step) {
    return std::min(step - at % step, end - at);
  };
  Index size{};
  for (std::int64_t c = start[2]; c < start[2] + lengths[2]; c += size[2]) {
    size[2] = within(c, start[2] + lengths[2], format_.block_channels());
    for (std::int64_t y = start[0]; y < start[0] + lengths[0]; y += size[0]) {
      size[0] = within(y, start[0] + lengths[0], format_.block_height);
      for (std::int64_t x = start[1]; x < start[1] + lengths[1]; x += size[1]) {
        size[1] = within(x, start[1] + lengths[1], format_.block_width);
        read_block(block_at(static_cast<int>(c / format_.block_channels()), y, x),
                   {y % format_.block_height, x % format_.block_width, c % format_.block_channels()},
                   into.part({y - start[0], x - start[1], c - start[2]}, size));
      }
    }
  }
}

Page::Block Page::block_at(int plane, std::int64_t y, std::int64_t x) const {
  const std::int64_t row = plane * ceil_div(format_.height, format_.block_height) + y / format_.block_height;
  const auto number =
      static_cast<std::uint32_t>(row * ceil_div(format_.width, format_.block_width) + x / format_.block_width);
  int no_offset = 0;
  int no_count = 0;
  auto offset = static_cast<std::int64_t>(TIFFGetStrileOffsetWithErr(handle_.get(), number, &no_offset));
  auto count = static_cast<std::int64_t>(TIFFGetStrileByteCountWithErr(handle_.get(), number, &no_count));
  handle_.check(no_offset == 0 && no_count == 0);
  const bool is_empty = offset == 0 && count == 0;
  const std::int64_t top = y - y % format_.block_height;
  const std::int64_t rows = std::min(format_.block_height, format_.height - top);
  const std::int64_t needed = format_.is_compressed ? 1 : rows * format_.stored_row_bytes;
  if (!is_empty && (offset == 0 || count < needed)) {
    fail_file(handle_.file().location(), "the TIFF file is damaged: ", format_.is_tiled ? "tile " : "strip ", number,
              " has ", count, " bytes at byte ", offset, ", which cannot be its samples");
  }
  if (is_lsm_ && !is_empty) {
    // Its offsets wrap around at 4 GiB, and its sizes are those before compression.
    if (std::cmp_less(offset, TIFFGetStrileOffset(handle_.get(), 0))) offset += std::int64_t{1} << 32;
    count =
        std::clamp<std::int64_t>(handle_.file().size() - offset - shift_, 1, 2 * rows * format_.stored_row_bytes + kib);
  }
  if (!is_empty) handle_.file().require(offset, format_.is_compressed ? count : needed);
  return {number, plane, top, format_.is_tiled ? format_.block_height : rows, offset + shift_, count, is_empty};
}

void Page::read_block(const Block& block, const Index& start, const View& into) {
  const Description whole{Shape("yxc", {block.rows, format_.block_width, format_.block_channels()}), format_.dtype};
  const bool is_stored_so = into.shape() == whole.shape && is_dense(into) && !format_.needs_unpacking();
  if (is_stored_so && format_.is_compressed && !decodes_by_row_ && !block.is_empty)
    return decode_block(block, into.data);

  const auto lengths = into.shape().lengths();
  const std::int64_t row_bytes = whole.bytes() / block.rows;
  for (std::int64_t y = 0; y < lengths[0]; y += band_rows()) {
    const Index size{std::min(band_rows(), lengths[0] - y), lengths[1], lengths[2]};
    const std::byte* rows = stored_rows(block, start[0] + y, size[0]);
    if (format_.needs_unpacking()) {
      if (!unpacked_) unpacked_ = make_buffer(band_rows() * row_bytes);
      for (std::int64_t i = 0; i < size[0]; ++i) {
        if (format_.unpack(rows + i * format_.stored_row_bytes, &unpacked_[i * row_bytes])) continue;
        fail_file(handle_.file().location(), "the TIFF data is damaged: a pixel's index is past the palette's ",
                  format_.palette.size(), " colours; ", "palette"_option("indices"), " reads the numbers");
      }
      rows = unpacked_.get();
    }
    copy_on_host(ConstView(rows, whole).part({0, start[1], start[2]}, size), into.part({y}, size));
  }
}

const std::byte* Page::stored_rows(const Block& block, std::int64_t first, std::int64_t count) {
  const bool keeps_block = format_.is_compressed && !decodes_by_row_;
  if (!stored_) stored_ = make_buffer((keeps_block ? format_.block_height : band_rows()) * format_.stored_row_bytes);
  if (block.is_empty) {
    std::memset(stored_.get(), 0, count * format_.stored_row_bytes);
    current_block_ = -1;
  } else if (keeps_block) {
    // Not current until it has been decoded, in case that fails.
    if (std::exchange(current_block_, -1) != block.number) decode_block(block, stored_.get());
    current_block_ = block.number;
    return &stored_[first * format_.stored_row_bytes];
  } else if (decodes_by_row_) {
    decode_rows(block, first, count);
  } else {
    read_uncompressed(block, first, count);
  }
  return stored_.get();
}

void Page::read_uncompressed(const Block& block, std::int64_t first, std::int64_t count) {
  const std::int64_t bytes = count * format_.stored_row_bytes;
  handle_.file().read(block.offset + first * format_.stored_row_bytes, stored_.get(), bytes);
  if (is_bit_reversed_) TIFFReverseBits(reinterpret_cast<std::uint8_t*>(stored_.get()), bytes);
  to_native_order(stored_.get(), bytes);
}

void Page::to_native_order(std::byte* rows, std::int64_t bytes) const {
  if (TIFFIsByteSwapped(handle_.get()) == 0 || format_.bits <= 8) return;
  if (std::has_single_bit(static_cast<unsigned>(format_.bits))) {
    swap_bytes(rows, bytes, format_.bits == 16 ? DType::uint16 : format_.dtype);
  } else if (format_.bits == 24 && format_.is_compressed) {
    TIFFSwabArrayOfTriples(reinterpret_cast<std::uint8_t*>(rows), bytes / 3);
  }
}

void Page::stream_rows(BlockStream& stream, std::byte* into, std::int64_t count) {
  stream.read(into, count * format_.stored_row_bytes);
  if (format_.predictor != PREDICTOR_FLOATINGPOINT) to_native_order(into, count * format_.stored_row_bytes);
  for (std::int64_t i = 0; i < count && format_.predictor != PREDICTOR_NONE; ++i) {
    const SampleRow row{into + i * format_.stored_row_bytes, format_.block_width, format_.block_channels(),
                        format_.bits / 8};
    format_.predictor == PREDICTOR_HORIZONTAL ? sum_differences(row) : sum_float_differences(row);
  }
}

void Page::decode_rows(const Block& block, std::int64_t first, std::int64_t count) {
  // No row can be skipped. Asked for a strip's first row, libtiff starts it again.
  if (std::exchange(current_block_, block.number) != block.number || first < next_row_) next_row_ = 0;
  if (stream_ && next_row_ == 0) stream_->start(block.offset, block.bytes);
  while (next_row_ < first + count) {
    std::byte* const row = &stored_[std::max<std::int64_t>(next_row_ - first, 0) * format_.stored_row_bytes];
    if (stream_) {
      const std::int64_t rows = next_row_ < first ? std::min(first - next_row_, band_rows()) : count;
      stream_rows(*stream_, row, rows);
      next_row_ += rows;
    } else {
      handle_.check_decoded(TIFFReadScanline(handle_.get(), row, block.top + next_row_++, block.plane) == 1);
    }
  }
  if (stream_ && next_row_ == block.rows) stream_->finish();
}

void Page::decode_jpeg_2000_block(const Block& block, void* into) const {
  const std::int64_t channels = format_.block_channels();
  const DType dtype = format_.bits == 8 ? DType::uint8 : format_.bits == 16 ? DType::uint16 : DType::uint32;
  const View samples(into, {Shape("yxc", {block.rows, format_.block_width, channels}), dtype});
  // A tile at the edge may leave out what lies beyond the page.
  const std::int64_t left = block.number % ceil_div(format_.width, format_.block_width) * format_.block_width;
  const std::int64_t height = std::min(block.rows, format_.height - block.top);
  const std::int64_t width = std::min(format_.block_width, format_.width - left);
  if (height < block.rows || width < format_.block_width) std::memset(into, 0, samples.description.bytes());
  std::string problem;
  const auto picture = decode_jpeg_2000(handle_.file().read_text(block.offset, block.bytes), samples, 1, problem);
  if (!picture || picture->height < height || picture->width < width) {
    fail_file(handle_.file().location(),
              "the TIFF data is truncated or damaged: ", format_.is_tiled ? "tile " : "strip ", block.number,
              " is JPEG 2000, but ", picture ? "it is too small" : problem);
  }
  if (dtype == DType::uint8 && (picture->is_luma || (format_.is_luma && !picture->transforms_colors)))
    luma_to_rgb(static_cast<std::uint8_t*>(into), block.rows * format_.block_width, channels, 1);
}

void Page::decode_block(const Block& block, void* into) {
  if (is_jpeg_2000(format_.compression)) return decode_jpeg_2000_block(block, into);
  if (stream_) {
    stream_->start(block.offset, block.bytes);
    stream_rows(*stream_, static_cast<std::byte*>(into), block.rows);
    return stream_->finish();
  }
  const std::int64_t bytes = block.rows * format_.stored_row_bytes;
  const auto decode = format_.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  // Some codecs leave the rest of a block that ends early as they find it.
  std::memset(into, 0, bytes);
  handle_.check_decoded(decode(handle_.get(), block.number, into, bytes) == bytes);
}

}  // namespace tamis::io::tiff
