// Bit counts and relaxed atomics under one name for both devices.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "plan/statistics/keys.hpp"

namespace tamis::objects {

template <class Word>
inline constexpr int word_bits = 8 * sizeof(Word);

/// The lowest `count` bits, for any count from 0 on.
template <class Word>
constexpr Word low_bits(std::int64_t count) {
  return count >= word_bits<Word> ? ~Word{0} : (Word{1} << count) - 1;
}

/// The bits of sample number `index`, for samples of that many bytes.
TAMIS_ON_ANY_DEVICE inline std::uint64_t bits_at(const std::byte* samples, std::int64_t bytes, std::int64_t index) {
  if (bytes == 1) return reinterpret_cast<const std::uint8_t*>(samples)[index];
  if (bytes == 2) return reinterpret_cast<const std::uint16_t*>(samples)[index];
  if (bytes == 4) return reinterpret_cast<const std::uint32_t*>(samples)[index];
  return reinterpret_cast<const std::uint64_t*>(samples)[index];
}

#ifdef __CUDA_ARCH__

__device__ inline int count_ones(std::uint32_t word) { return __popc(word); }
__device__ inline int lowest_one(std::uint32_t word) { return __ffs(static_cast<int>(word)) - 1; }

/// It may give an older value, from this multiprocessor's cache.
__device__ inline std::uint32_t peek(const std::uint32_t* word) { return __ldca(word); }
__device__ inline void poke(std::uint32_t* word, std::uint32_t value) { __stwb(word, value); }
__device__ inline std::uint32_t swap_if(std::uint32_t* word, std::uint32_t expected, std::uint32_t value) {
  return atomicCAS(word, expected, value);
}
__device__ inline void add_to(std::uint32_t* word, std::uint32_t amount) { atomicAdd(word, amount); }
__device__ inline void raise_to(std::uint32_t* word, std::uint32_t value) {
  if (peek(word) < value) atomicMax(word, value);
}

#else

/// `std::popcount` would be a call where the processor's baseline lacks the instruction.
constexpr int count_ones(std::uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  return static_cast<int>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
constexpr int lowest_one(std::uint64_t word) { return std::countr_zero(word); }

TAMIS_ON_ANY_DEVICE inline std::uint32_t peek(const std::uint32_t* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}
TAMIS_ON_ANY_DEVICE inline void poke(std::uint32_t* word, std::uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
/// Returns what the word held.
TAMIS_ON_ANY_DEVICE inline std::uint32_t swap_if(std::uint32_t* word, std::uint32_t expected, std::uint32_t value) {
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
TAMIS_ON_ANY_DEVICE inline void add_to(std::uint32_t* word, std::uint32_t amount) {
  __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
}
TAMIS_ON_ANY_DEVICE inline void raise_to(std::uint32_t* word, std::uint32_t value) {
  for (std::uint32_t held = peek(word); held < value;) held = swap_if(word, held, value);
}

#endif

}  // namespace tamis::objects
