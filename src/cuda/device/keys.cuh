// Keys (plan/statistics/keys.hpp) in registers, with as few instructions for each as a GPU allows.
#pragma once

#include <cstdint>
#include <type_traits>

#include "plan/statistics/keys.hpp"

namespace tamis::cuda {

/// Keys of 8 or 16 bits, from the lower half on. One instruction compares both of a pair.
template <int count>
struct ShortKeys {
  std::uint32_t halves;
};

using KeyPair = ShortKeys<2>;

template <class Word>
__device__ __forceinline__ Word larger_key(Word a, Word b) {
  return a > b ? a : b;
}

template <class Word>
__device__ __forceinline__ Word smaller_key(Word a, Word b) {
  return a < b ? a : b;
}

__device__ __forceinline__ KeyPair larger_key(KeyPair a, KeyPair b) { return {__vmaxu2(a.halves, b.halves)}; }
__device__ __forceinline__ KeyPair smaller_key(KeyPair a, KeyPair b) { return {__vminu2(a.halves, b.halves)}; }

/// `KeyCode` for both halves of a word.
class PairCode {
 public:
  __device__ explicit PairCode(const KeyCode& code)
      : flip_(twice(code.flip)),
        bias_(twice(code.bias)),
        negative_flip_(static_cast<std::uint32_t>(code.negative_flip)) {}

  template <class Word, int n>
  __device__ __forceinline__ void make_keys(Word (&words)[n]) const {
    if (negative_flip_ == 0) return flip(words);
#pragma unroll
    for (Word& word : words) word.halves = __vsub2(mirrored(word.halves) ^ flip_, bias_);
  }

  template <class Word, int n>
  __device__ __forceinline__ void make_samples(Word (&words)[n]) const {
    if (negative_flip_ == 0) return flip(words);
#pragma unroll
    for (Word& word : words) word.halves = mirrored(__vadd2(word.halves, bias_) ^ flip_);
  }

 private:
  static __device__ std::uint32_t twice(std::uint64_t half) { return static_cast<std::uint32_t>(half) * 0x10001; }

  [[nodiscard]] __device__ std::uint32_t mirrored(std::uint32_t halves) const {
    return halves ^ (halves >> 15 & 0x10001) * negative_flip_;
  }

  template <class Word, int n>
  __device__ __forceinline__ void flip(Word (&words)[n]) const {
#pragma unroll
    for (Word& word : words) word.halves ^= flip_;
  }

  std::uint32_t flip_;
  std::uint32_t bias_;
  std::uint32_t negative_flip_;
};

/// `KeyCode` with the inversions and the bias as one multiply-add, which leaves the unit that compares free.
template <class Key>
class WideCode {
 public:
  __device__ explicit WideCode(const KeyCode& code)
      : scale_(1 - 2 * static_cast<Key>(code.flip & 1)),
        offset_(static_cast<Key>(code.flip - code.bias)),
        negative_flip_(static_cast<Key>(code.negative_flip)) {}

  [[nodiscard]] __device__ Key key(Key bits) const { return mirrored(bits) * scale_ + offset_; }
  [[nodiscard]] __device__ Key bits(Key key) const { return mirrored(key * scale_ - offset_ * scale_); }

 private:
  [[nodiscard]] __device__ Key mirrored(Key word) const {
    return word ^ (static_cast<std::make_signed_t<Key>>(word) >> (8 * sizeof(Key) - 1) & negative_flip_);
  }

  Key scale_;
  Key offset_;
  Key negative_flip_;
};

}  // namespace tamis::cuda
