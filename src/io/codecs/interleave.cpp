#include "io/codecs/interleave.hpp"

#include <algorithm>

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

}  // namespace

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
