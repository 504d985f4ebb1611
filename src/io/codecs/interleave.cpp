#include "io/codecs/interleave.hpp"

#include <algorithm>
#include <cstring>

#include "core/host_copy.hpp"

namespace tamis::io {

namespace {

/// Returns how many samples it has done. Groups of a fixed size are what the compiler vectorises at -O2.
template <int size>
std::int64_t interleave_groups(const std::byte* __restrict from, std::byte* __restrict into, std::int64_t count) {
  constexpr int lanes = 16;
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) {
#pragma GCC unroll 8
      for (int byte = 0; byte < size; ++byte) into[(i + lane) * size + byte] = from[byte * count + i + lane];
    }
  }
  return i;
}

/// For samples of 16 bits. Riffling the two halves of 16 pixels four times sorts their samples by channel, with
/// shuffles that every processor has.
template <int channels>
void part_row(const std::byte* from, std::byte* into, std::int64_t channel_stride, std::int64_t pixels) {
  using Eight [[gnu::vector_size(16)]] = std::uint16_t;
  constexpr int group = 16;
  std::int64_t x = 0;
  for (; x + group <= pixels; x += group) {
    Eight deck[2 * channels];
#pragma GCC unroll 8
    for (int i = 0; i < 2 * channels; ++i)
      std::memcpy(&deck[i], from + 2 * x * channels + i * sizeof(Eight), sizeof(Eight));
#pragma GCC unroll 4
    for (int round = 0; round < 4; ++round) {
      Eight riffled[2 * channels];
#pragma GCC unroll 4
      for (int i = 0; i < channels; ++i) {
        riffled[2 * i] = __builtin_shufflevector(deck[i], deck[channels + i], 0, 8, 1, 9, 2, 10, 3, 11);
        riffled[2 * i + 1] = __builtin_shufflevector(deck[i], deck[channels + i], 4, 12, 5, 13, 6, 14, 7, 15);
      }
#pragma GCC unroll 8
      for (int i = 0; i < 2 * channels; ++i) deck[i] = riffled[i];
    }
#pragma GCC unroll 8
    for (int i = 0; i < 2 * channels; ++i) {
      std::memcpy(into + i / 2 * channel_stride + 2 * x + i % 2 * sizeof(Eight), &deck[i], sizeof(Eight));
    }
  }
  for (; x < pixels; ++x) {
    for (int c = 0; c < channels; ++c) std::memcpy(into + c * channel_stride + 2 * x, from + 2 * (x * channels + c), 2);
  }
}

}  // namespace

void copy_pixels(const ConstView& from, const View& into) {
  const auto lengths = from.shape().lengths();
  const std::int64_t channels = lengths[2];
  const Index& strides = from.strides_bytes;
  const bool is_parted = size_of(from.dtype()) == 2 && channels >= 2 && channels <= 4 && strides[0] % 2 == 0 &&
                         strides[1] == 2 * channels && strides[2] == 2 && into.strides_bytes[1] == 2;
  if (!is_parted) return copy_on_host(from, into);
  const auto part = channels == 2 ? part_row<2> : channels == 3 ? part_row<3> : part_row<4>;
  for (std::int64_t y = 0; y < lengths[0]; ++y) {
    part(static_cast<const std::byte*>(from.data) + y * strides[0],
         static_cast<std::byte*>(into.data) + y * into.strides_bytes[0], into.strides_bytes[2], lengths[1]);
  }
}

void interleave_bytes(std::span<const std::byte> from, std::byte* into, std::int64_t sample_bytes) {
  const std::int64_t count = std::ssize(from) / sample_bytes;
  std::int64_t i = sample_bytes == 2   ? interleave_groups<2>(from.data(), into, count)
                   : sample_bytes == 4 ? interleave_groups<4>(from.data(), into, count)
                   : sample_bytes == 8 ? interleave_groups<8>(from.data(), into, count)
                                       : 0;
  for (; i < count; ++i) {
    for (std::int64_t byte = 0; byte < sample_bytes; ++byte) into[i * sample_bytes + byte] = from[byte * count + i];
  }
  std::ranges::copy(from.subspan(count * sample_bytes), into + count * sample_bytes);
}

void swap_red_and_blue(std::byte* first, std::int64_t pixels, std::int64_t channels, std::int64_t sample_bytes) {
  const std::int64_t step = channels * sample_bytes;
  for (std::int64_t byte = 0; byte < sample_bytes; ++byte) {
    for (std::int64_t i = byte; i < pixels * step; i += step) std::swap(first[i], first[i + 2 * sample_bytes]);
  }
}

}  // namespace tamis::io
