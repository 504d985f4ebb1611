#include "io/codecs/jpeg_2000.hpp"

#include <openjpeg.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <span>

#include "core/arithmetic.hpp"
#include "core/ascii.hpp"
#include "core/fail.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io {

namespace {

constexpr std::string_view codestream_start = "\xff\x4f\xff\x51";
constexpr std::string_view jp2_start{"\0\0\0\x0cjP  ", 8};

/// OpenJPEG sets aside several KiB for each tile and channel as soon as it has read how many there are.
bool has_plausible_tiles(std::string_view stream) {
  const std::size_t start = stream.find(codestream_start);
  if (start == std::string_view::npos || stream.size() - start < 42) return false;
  const auto size = [&](std::size_t at) -> std::int64_t {
    return load<std::uint32_t>(&stream[start + at], std::endian::big);
  };
  const auto tiles = [&](std::size_t at) {
    return std::min<std::int64_t>(
        ceil_div(std::max<std::int64_t>(size(8 + at) - size(32 + at), 1), std::max<std::int64_t>(size(24 + at), 1)),
        gib);
  };
  // No tile takes fewer than 14 bytes.
  return load<std::uint16_t>(&stream[start + 40], std::endian::big) <= 16 &&
         tiles(0) * tiles(4) <= std::ssize(stream) / 14;
}

struct MemoryStream {
  static OPJ_SIZE_T read(void* into, OPJ_SIZE_T bytes, void* self) {
    auto& [all, position] = *static_cast<MemoryStream*>(self);
    if (position >= all.size()) return -1;
    bytes = all.copy(static_cast<char*>(into), bytes, position);
    position += bytes;
    return bytes;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T bytes, void* self) {
    static_cast<MemoryStream*>(self)->position += bytes;
    return bytes;
  }
  static OPJ_BOOL seek(OPJ_OFF_T to, void* self) {
    static_cast<MemoryStream*>(self)->position = to;
    return OPJ_TRUE;
  }

  std::string_view all;
  std::size_t position = 0;
};

void keep_first_error(const char* words, void* problem) {
  if (auto& kept = *static_cast<std::string*>(problem); kept.empty()) kept = trimmed(words);
}

/// OpenJPEG only warns of a stream that ends between two tiles, and leaves the others blank.
void keep_early_end(const char* words, void* problem) {
  if (std::string_view(words).starts_with("Stream does not end")) keep_first_error(words, problem);
}

/// What is wrong with it for `into`, or nothing.
std::string misfit(const opj_image_t& image, const View& into) {
  const auto lengths = into.shape().lengths();
  const opj_image_comp_t& first = image.comps[0];
  for (const opj_image_comp_t& each : std::span(image.comps, image.numcomps)) {
    if (each.prec != first.prec || each.sgnd != first.sgnd || each.dx < first.dx || each.dy < first.dy || each.w == 0 ||
        each.h == 0)
      return "its channels differ in type";
  }
  if (first.h <= lengths[0] && first.w <= lengths[1] && image.numcomps == lengths[2] &&
      first.prec <= 8 * size_of(into.dtype()))
    return "";
  return text("it is a picture of ", first.w, " x ", first.h, " x ", image.numcomps, " samples with ", first.prec,
              " bits, which the file does not describe");
}

template <class Word>
void copy_component(const opj_image_t& image, std::size_t channel, const View& into) {
  const opj_image_comp_t& first = image.comps[0];
  const opj_image_comp_t& own = image.comps[channel];
  const std::int64_t step = into.strides_bytes[1];
  const std::int64_t repeats = own.dx / first.dx;
  const std::int64_t width = first.w;
  for (std::int64_t y = 0; y < first.h; ++y) {
    const OPJ_INT32* const from = own.data + std::min<std::int64_t>(y * first.dy / own.dy, own.h - 1) * own.w;
    std::byte* const to =
        static_cast<std::byte*>(into.data) + y * into.strides_bytes[0] + channel * into.strides_bytes[2];
    const auto put = [=](std::int64_t x, std::int64_t i) {
      store(to + x * step, static_cast<Word>(from[i]), std::endian::native);
    };
    if (own.w == width) {
      for (std::int64_t x = 0; x < width; ++x) put(x, x);
    } else {
      for (std::int64_t x = 0; x < width; ++x) put(x, std::min<std::int64_t>(x / repeats, own.w - 1));
    }
  }
}

bool transforms_colors(opj_codec_t* codec) {
  opj_codestream_info_v2_t* info = opj_get_cstr_info(codec);
  if (info == nullptr) throw std::bad_alloc();
  const bool result = info->m_default_tile_info.mct != 0;
  opj_destroy_cstr_info(&info);
  return result;
}

}  // namespace

bool begins_jpeg_2000(std::string_view bytes) {
  return bytes.starts_with(codestream_start) || bytes.starts_with(jp2_start);
}

std::optional<Jpeg2000Picture> decode_jpeg_2000(std::string_view stream, const View& into, int threads,
                                                std::string& problem) {
  problem.clear();
  if (!begins_jpeg_2000(stream) || !has_plausible_tiles(stream)) {
    problem = "it has no sound header";
    return std::nullopt;
  }
  MemoryStream memory{stream};
  const std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> input(opj_stream_create(4 * kib, OPJ_TRUE),
                                                                     opj_stream_destroy);
  const std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> codec(
      opj_create_decompress(stream.starts_with(jp2_start) ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K), opj_destroy_codec);
  if (!input || !codec) throw std::bad_alloc();
  opj_stream_set_user_data(input.get(), &memory, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), MemoryStream::read);
  opj_stream_set_skip_function(input.get(), MemoryStream::skip);
  opj_stream_set_seek_function(input.get(), MemoryStream::seek);
  opj_set_error_handler(codec.get(), keep_first_error, &problem);
  opj_set_warning_handler(codec.get(), keep_early_end, &problem);
  opj_dparameters_t parameters{};
  opj_set_default_decoder_parameters(&parameters);
  opj_setup_decoder(codec.get(), &parameters);
  opj_codec_set_threads(codec.get(), threads > 1 ? threads : 0);

  opj_image_t* image = nullptr;
  const bool has_header = opj_read_header(input.get(), codec.get(), &image) != 0;
  const std::unique_ptr<opj_image_t, void (*)(opj_image_t*)> destroying(image, opj_image_destroy);
  const auto fits = [&] { return problem.empty() && (problem = misfit(*image, into)).empty(); };
  const auto is_decoded = [&] {
    return opj_decode(codec.get(), input.get(), image) != 0 && opj_end_decompress(codec.get(), input.get()) != 0 &&
           std::all_of(image->comps, image->comps + image->numcomps,
                       [](const auto& each) { return each.data != nullptr; });
  };
  // A palette in a JP2 file changes the channels while they are decoded.
  if (!has_header || !fits() || !is_decoded() || !fits()) {
    if (problem.empty()) problem = "it cannot be decoded";
    return std::nullopt;
  }
  for (std::size_t channel = 0; channel < image->numcomps; ++channel) {
    switch (size_of(into.dtype())) {
      case 1: copy_component<std::uint8_t>(*image, channel, into); break;
      case 2: copy_component<std::uint16_t>(*image, channel, into); break;
      default: copy_component<std::uint32_t>(*image, channel, into);
    }
  }
  const opj_image_comp_t& first = image->comps[0];
  const bool is_color = image->numcomps == 3;
  return Jpeg2000Picture{first.h,
                         first.w,
                         image->numcomps,
                         static_cast<int>(first.prec),
                         first.sgnd != 0,
                         is_color && transforms_colors(codec.get()),
                         is_color && (image->color_space == OPJ_CLRSPC_SYCC || image->comps[1].dx > first.dx)};
}

}  // namespace tamis::io
