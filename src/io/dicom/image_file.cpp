#include "io/dicom/image_file.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <type_traits>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "io/codecs/luma.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io::dicom {

namespace {

/// Old scanners keep overlays in the spare bits, and few extend the sign into them.
template <class Sample>
void keep_stored_bits(std::span<Sample> samples, int bits, int high_bit) {
  constexpr int width = 8 * sizeof(Sample);
  if (bits == width) return;
  const auto kept = [=](Sample sample) {
    return static_cast<Sample>(
        static_cast<Sample>(static_cast<std::make_unsigned_t<Sample>>(sample) << (width - 1 - high_bit)) >>
        (width - bits));
  };
  std::ranges::transform(samples, samples.begin(), kept);
}

/// A lossy codec may overshoot the stored bits, if it was told of more.
template <class Sample>
void saturate_to_bits(std::span<Sample> samples, int bits) {
  const auto most = static_cast<Sample>(std::numeric_limits<Sample>::max() >> (8 * sizeof(Sample) - bits));
  const auto least = static_cast<Sample>(std::is_signed_v<Sample> ? -most - 1 : 0);
  for (Sample& sample : samples) sample = std::clamp(sample, least, most);
}

}  // namespace

ImageFile::ImageFile(Dataset& dataset, Palette palette) : dataset_(dataset) {
  read_pixel_format(dataset_.is_compressed());
  stored_type_ = encoding_.type;
  stored_bits_ = encoding_.bits_stored;
  read_table(palette);
  // Roughly what DCMTK keeps for the attributes of a file, and for those of each frame.
  const bool describes_each = dataset_.root().has(tag::per_frame_functional_groups_sequence);
  encoding_.decoding_bytes = dataset_.check_frames(encoding_.frames, format_) + 256 * kib +
                             (describes_each ? encoding_.frames * 16 * kib : 0) + (table_ ? format_.bytes() : 0);
}

void ImageFile::read_table(Palette palette) {
  const Item root = dataset_.root();
  const bool has_colors =
      encoding_.pixels.is_palette && palette == Palette::colors && !root.has(tag::segmentation_type);
  const bool has_values =
      !encoding_.pixels.is_palette && root.has(tag::modality_lut_sequence) && !root.has(tag::rescale_slope);
  if (!has_colors && !has_values) return;
  if (format_.channels != 1 || format_.sample_bytes > 2)
    fail_file(dataset_.location(), "Tamis cannot decode a lookup table for more than 16 bits or one channel in DICOM");
  const bool is_signed = stored_type_ == DType::int8 || stored_type_ == DType::int16;
  table_ = has_colors
               ? LookupTable::palette(root, is_signed, dataset_.location())
               : LookupTable::modality(root.first_item(tag::modality_lut_sequence), is_signed, dataset_.location());
  encoding_.pixels = {format_.rows, format_.columns, table_->channels()};
  encoding_.type = table_->dtype();
  encoding_.bits_stored = static_cast<int>(8 * size_of(encoding_.type));
  encoding_.has_table = true;
}

std::int64_t ImageFile::buffer_bytes() const {
  return stored_bytes() + (table_ ? format_.rows * format_.columns * table_->channels() * size_of(table_->dtype()) : 0);
}

void ImageFile::read_pixel_format(bool is_compressed) {
  const Item root = dataset_.root();
  const Location& location = dataset_.location();
  const auto whole = [&](const Tag& tag, std::int64_t least, std::int64_t most, std::optional<double> otherwise = {}) {
    const auto value = root.has(tag) ? root.number(tag) : otherwise;
    if (!value) fail_file(location, "the DICOM file is truncated or damaged: it has no ", tag.name);
    if (*value < static_cast<double>(least) || *value > static_cast<double>(most)) {
      fail_file(location, "its DICOM attribute ", tag.name, " is ", *value, "; Tamis takes ", least, " to ", most);
    }
    return static_cast<int>(*value);
  };
  const int allocated = whole(tag::bits_allocated, 1, 64);
  const bool is_packed = allocated == 1 && !is_compressed && whole(tag::samples_per_pixel, 1, 4, 1) == 1;
  const int bits = is_packed ? 8 : allocated;
  const bool is_float = root.has(tag::float_pixel_data) || root.has(tag::double_float_pixel_data);
  if (bits < (is_float ? 32 : 8) || !std::has_single_bit(static_cast<unsigned>(bits))) {
    fail_file(location, "Tamis cannot decode packed ", bits, "-bit samples in ", is_compressed ? "compressed " : "",
              "DICOM");
  }
  encoding_.frames = std::max(whole(tag::number_of_frames, 0, max_frames, 1), 1);
  format_ = {whole(tag::rows, 1, 65535), whole(tag::columns, 1, 65535), whole(tag::samples_per_pixel, 1, 4, 1),
             bits / 8, is_packed};
  if (format_.bytes() > max_frame_bytes) {
    fail_file(location, "a frame would take ", readable_bytes(format_.bytes()), ", and the limit is ",
              readable_bytes(max_frame_bytes));
  }
  encoding_.bits_stored = is_float ? bits : is_packed ? 1 : whole(tag::bits_stored, 1, bits, bits);
  high_bit_ = std::clamp(whole(tag::high_bit, 0, 65535, 0), encoding_.bits_stored - 1, allocated - 1);
  // DType lists the integers by size, the unsigned one first.
  const int integer_type =
      2 * std::countr_zero(static_cast<unsigned>(bits / 8)) + whole(tag::pixel_representation, 0, 1, 0);
  encoding_.type = !is_float ? static_cast<DType>(integer_type) : bits == 32 ? DType::float32 : DType::float64;

  const std::string interpretation = root.string(tag::photometric_interpretation);
  encoding_.pixels = {format_.rows, format_.columns, format_.channels, interpretation == "PALETTE COLOR"};
  const auto refuse = [&](std::string_view what, std::string_view fix = "") {
    fail_file(location, "Tamis cannot decode ", what, " in DICOM", fix);
  };
  if (root.has(tag::total_pixel_matrix_columns) && encoding_.frames > 1) refuse("the tiles of a whole slide");
  if (root.string(tag::image_type).find("MOSAIC") != std::string::npos)
    refuse("a mosaic", "; convert it with dcm2niix");
  if (format_.channels == 1) return;
  const bool is_luma = encoding_.type == DType::uint8 &&
                       (interpretation == "YBR_FULL" || (interpretation == "YBR_FULL_422" && is_compressed));
  // These two name what JPEG 2000 does to RGB, and undoes.
  const bool is_rgb = interpretation == "RGB" ||
                      (dataset_.is_jpeg_2000() && (interpretation == "YBR_RCT" || interpretation == "YBR_ICT"));
  if (format_.channels != 3 || (!is_rgb && !is_luma)) {
    refuse(text(format_.channels, " channels of ", quoted_excerpt(interpretation)));
  }
}

ConstView ImageFile::decode(std::int64_t number, std::byte* buffer, int threads) {
  const DecodedFrame decoded = dataset_.decode(number, buffer, threads);
  const std::int64_t pixels = format_.rows * format_.columns;
  with_sample_type(stored_type_, [&]<class Sample>(Sample) {
    if constexpr (std::is_integral_v<Sample>) {
      const std::span samples(reinterpret_cast<Sample*>(buffer), pixels * format_.channels);
      // Encoders often take signed samples for unsigned ones of as many bits.
      const int bits = std::min(stored_bits_, decoded.bits.value_or(stored_bits_));
      if (decoded.is_lossy && decoded.is_signed == std::is_signed_v<Sample>) {
        saturate_to_bits(samples, bits);
      } else {
        keep_stored_bits(samples, bits, decoded.bits.value_or(high_bit_ + 1) > high_bit_ ? high_bit_ : bits - 1);
      }
    }
  });
  if (table_) {
    table_->apply({buffer, {Shape("x", {pixels}), stored_type_}}, buffer + stored_bytes());
    return {buffer + stored_bytes(),
            {Shape("yxc", {format_.rows, format_.columns, table_->channels()}), table_->dtype()}};
  }
  const std::int64_t pixel_step = decoded.is_planar ? 1 : format_.channels;
  const std::int64_t channel_step = decoded.is_planar ? pixels : 1;
  if (decoded.is_luma && format_.channels == 3)
    luma_to_rgb(reinterpret_cast<std::uint8_t*>(buffer), pixels, pixel_step, channel_step);
  const std::int64_t bytes = format_.sample_bytes;
  return {buffer,
          {Shape("yxc", {format_.rows, format_.columns, format_.channels}), encoding_.type},
          Index{format_.columns * pixel_step * bytes, pixel_step * bytes, channel_step * bytes}};
}

}  // namespace tamis::io::dicom
