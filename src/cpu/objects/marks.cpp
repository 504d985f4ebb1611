// The loops have fixed lengths, so that the compiler vectorises them.
#include "cpu/objects/marks.hpp"

#include <bit>
#include <cstring>

namespace tamis::cpu {

namespace {

/// From bytes that are 0 or 1.
std::uint64_t packed_bits(const std::uint8_t (&flags)[64]) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 64; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    word |= eight * 0x0102040810204080 >> 56 << i;
  }
  return word;
}

template <class Bits>
WordMarks mark_word(const std::byte* row, std::uint32_t width, std::uint32_t word,
                    const objects::Foreground& foreground) {
  const Bits* samples = reinterpret_cast<const Bits*>(row) + std::size_t{word} * 64;
  const std::uint32_t length = std::min(width - word * 64, 64U);
  Bits padded[65];
  if (word == 0 || length < 64) {
    padded[0] = word > 0 ? samples[-1] : 0;
    if (length < 64) std::fill_n(padded + 1, 64, 0);
    std::copy_n(samples, length, padded + 1);
    samples = padded + 1;
  }
  Bits any = 0;
  for (int i = 0; i < 64; ++i) any |= samples[i];
  if (any == 0) return {};
  const objects::Foreground own = foreground;
  std::uint8_t inside[64];
  std::uint8_t changes[64];
  for (int i = 0; i < 64; ++i) {
    inside[i] = own.holds(samples[i]) ? 1 : 0;
    changes[i] = samples[i] != samples[i - 1] ? 1 : 0;
  }
  const std::uint64_t marked = packed_bits(inside);
  return {marked, marked & packed_bits(changes)};
}

}  // namespace

MarkWord word_marker(DType dtype) {
  return with_bits(dtype, []<class Bits>(Bits) -> MarkWord { return mark_word<Bits>; });
}

}  // namespace tamis::cpu
