#include "io/codecs/jpeg_xr.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "io/codecs/interleave.hpp"
#include "io/samples/bytes.hpp"

// Last, since it defines macros such as min and max.
#define __ANSI__  // NOLINT(bugprone-reserved-identifier)
#define DISABLE_PERF_MEASUREMENT
#include <JXRGlue.h>
#undef min
#undef max

namespace tamis::io {

namespace {

bool is_same_type(const PKPixelInfo& pixel, const View& into) {
  const std::int64_t channels = into.shape().length(Axis::c);
  const bool has_depth = (pixel.bdBitDepth == BD_8 && into.dtype() == DType::uint8) ||
                         (pixel.bdBitDepth == BD_16 && into.dtype() == DType::uint16) ||
                         (pixel.bdBitDepth == BD_32F && into.dtype() == DType::float32);
  return has_depth && pixel.cfColorFormat == (channels == 1 ? Y_ONLY : CF_RGB) &&
         pixel.cbitUnit == 8 * channels * size_of(into.dtype());
}

/// The stream has a directory like TIFF's. Debian's jxrlib asserts that all its entries are well formed, so only those
/// are left that lead to the samples. False if it is damaged, or asks for the picture to be turned.
bool drop_other_entries(std::span<std::byte> stream) {
  constexpr std::size_t entry_bytes = 12;
  const auto number = [&](std::size_t at) -> std::size_t {
    return load<std::uint32_t>(&stream[at], std::endian::little);
  };
  if (stream.size() < 8 || number(4) + 2 > stream.size()) return false;
  const std::size_t first = number(4) + 2;
  const std::size_t end = first + entry_bytes * load<std::uint16_t>(&stream[first - 2], std::endian::little);
  if (end > stream.size()) return false;
  std::uint16_t kept = 0;
  for (std::size_t at = first; at < end; at += entry_bytes) {
    const auto tag = load<std::uint16_t>(&stream[at], std::endian::little);
    if (tag == WMP_tagTransformation && number(at + 8) != 0) return false;
    if (tag == WMP_tagPixelFormat || (tag >= WMP_tagImageOffset && tag <= WMP_tagAlphaByteCount))
      std::memmove(&stream[first + entry_bytes * kept++], &stream[at], entry_bytes);
  }
  store(&stream[first - 2], kept, std::endian::little);
  return true;
}

}  // namespace

bool decode_jpeg_xr(std::span<const std::byte> original, const View& into) {
  std::vector stream(original.begin(), original.end());
  if (!drop_other_entries(stream)) return false;
  WMPStream* input = nullptr;
  if (Failed(CreateWS_Memory(&input, stream.data(), stream.size()))) throw std::bad_alloc();
  const std::unique_ptr<WMPStream, void (*)(WMPStream*)> closing(input, [](WMPStream* it) { it->Close(&it); });
  PKImageDecode* decoder = nullptr;
  if (Failed(PKImageDecode_Create_WMP(&decoder))) throw std::bad_alloc();
  const std::unique_ptr<PKImageDecode, void (*)(PKImageDecode*)> releasing(decoder,
                                                                           [](PKImageDecode* it) { it->Release(&it); });
  if (Failed(decoder->Initialize(decoder, input))) return false;
  // The decoder takes whatever lies in its buffer for the bytes that a stream lacks.
  const WmpDEMisc& parts = decoder->WMP.wmiDEMisc;
  if (std::uint64_t{parts.uImageOffset} + parts.uImageByteCount > stream.size()) return false;

  PKPixelInfo pixel{.pGUIDPixFmt = &decoder->guidPixFormat};
  const std::int64_t height = into.shape().length(Axis::y);
  const std::int64_t width = into.shape().length(Axis::x);
  if (Failed(PixelFormatLookup(&pixel, LOOKUP_FORWARD)) || !is_same_type(pixel, into)) return false;
  if (decoder->uHeight != height || decoder->uWidth != width) return false;
  constexpr int with_alpha = 2;
  if ((pixel.grBit & PK_pixfmtHasAlpha) != 0) decoder->WMP.wmiSCP.uAlphaMode = with_alpha;
  const PKRect whole{0, 0, static_cast<I32>(width), static_cast<I32>(height)};
  if (Failed(decoder->Copy(decoder, &whole, static_cast<U8*>(into.data), into.description.bytes() / height)))
    return false;
  if (const std::int64_t channels = into.shape().length(Axis::c); channels > 1 && (pixel.grBit & PK_pixfmtBGR) == 0)
    swap_red_and_blue(static_cast<std::byte*>(into.data), height * width, channels, size_of(into.dtype()));
  return true;
}

}  // namespace tamis::io
