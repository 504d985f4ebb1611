// The words that the rank kernels compare, and how samples become words and back. A word is a key of 32 or 64 bits,
// `ShortKeys`, or for a parabola a number of the working type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cuda/device/keys.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/rank/job.hpp"

namespace tamis::cuda {

template <class Word>
inline constexpr int layers_in = std::is_same_v<Word, KeyPair> ? 2 : 1;

/// Calls `function(Word{})` with the word for the keys of `dtype`.
template <class Short = KeyPair, class Function>
decltype(auto) with_word(DType dtype, const Function& function) {
  if (size_of(dtype) < 4) return function(Short{});
  return size_of(dtype) == 4 ? function(std::uint32_t{}) : function(std::uint64_t{});
}

template <class Word>
__device__ __forceinline__ auto key_in(Word word, int layer) {
  if constexpr (std::is_class_v<Word>) {
    return word.halves >> 16 * layer & 0xffff;
  } else {
    return word;
  }
}

/// The word that has `key(layer)` in each layer.
template <class Word, class Key>
__device__ __forceinline__ Word word_of(const Key& key) {
  if constexpr (layers_in<Word> == 2) {
    return {__byte_perm(static_cast<std::uint32_t>(key(0)), static_cast<std::uint32_t>(key(1)), 0x5410)};
  } else if constexpr (std::is_class_v<Word>) {
    return {static_cast<std::uint32_t>(key(0))};
  } else {
    return static_cast<Word>(key(0));
  }
}

template <class Key>
__device__ __forceinline__ bool is_nan_key(const RankJob& job, Key key) {
  return key > static_cast<Key>(job.code.last);
}

/// An address stays missing if its offset was. The casts keep the compiler from comparing the lower half too.
__device__ __forceinline__ bool is_absent(const std::byte* address) {
  return __double2hiint(__longlong_as_double(reinterpret_cast<std::int64_t>(address))) <
         static_cast<int>(missing >> 33);
}

/// Calls `visit(i, layer, is_there)` for each sample of n words. Testing each address would cost as much as using it.
template <class Word, int n, class Address, class Visit>
__device__ __forceinline__ void for_each_sample(const Address& address, bool has_all, const Visit& visit) {
  const auto each = [&](bool tests) {
#pragma unroll
    for (int i = 0; i < n; ++i) {
#pragma unroll
      for (int layer = 0; layer < layers_in<Word>; ++layer) visit(i, layer, !tests || !is_absent(address(i, layer)));
    }
  };
  has_all ? each(false) : each(true);
}

/// `address(i, layer)` says where a sample of word i is. With `has_all`, none is absent.
template <class Word, int n, class Address>
__device__ __forceinline__ void read_words(const RankJob& job, const Address& address, bool has_all, Word (&words)[n]) {
  const auto read_as = [&](auto type, auto constant) {
    using Number = decltype(constant);
    Number samples[n][layers_in<Word>];
    // The many types that a parabola reads are not worth two ways each.
    for_each_sample<Word, n>(address, has_all && !std::is_floating_point_v<Word>, [&](int i, int layer, bool is_there) {
      samples[i][layer] = is_there ? load_as<Number, decltype(type)>(address(i, layer)) : constant;
    });
#pragma unroll
    for (int i = 0; i < n; ++i) words[i] = word_of<Word>([&](int layer) { return samples[i][layer]; });
  };
  if constexpr (std::is_floating_point_v<Word>) {
    with_type<Word>(job.in_type, [&](auto type) { read_as(type, static_cast<Word>(job.value)); });
#pragma unroll
    for (Word& word : words) word = job.negates ? -word : word;
  } else if constexpr (std::is_integral_v<Word>) {
    read_as(Word{}, static_cast<Word>(job.value_bits));
#pragma unroll
    for (Word& word : words) word = WideCode<Word>(job.code).key(word);
  } else {
    const auto constant = static_cast<std::uint32_t>(job.value_bits);
    job.size == 1 ? read_as(std::uint8_t{}, constant) : read_as(std::uint16_t{}, constant);
    PairCode(job.code).make_keys(words);
  }
}

/// It leaves out the samples whose address is absent, and spoils `words`.
template <class Word, int n, class Address>
__device__ __forceinline__ void write_words(const RankJob& job, const Address& address, bool has_all,
                                            Word (&words)[n]) {
  const auto write_as = [&](auto type) {
    using T = decltype(type);
    for_each_sample<Word, n>(address, has_all, [&](int i, int layer, bool is_there) {
      if (is_there) *reinterpret_cast<T*>(address(i, layer)) = static_cast<T>(key_in(words[i], layer));
    });
  };
  if constexpr (std::is_class_v<Word>) {
    PairCode(job.code).make_samples(words);
    job.size == 1 ? write_as(std::uint8_t{}) : write_as(std::uint16_t{});
  } else {
#pragma unroll
    for (Word& word : words) {
      if constexpr (std::is_integral_v<Word>) {
        word = WideCode<Word>(job.code).bits(word);
      } else {
        word = job.negates ? -word : word;
      }
    }
    write_as(Word{});
  }
}

}  // namespace tamis::cuda
