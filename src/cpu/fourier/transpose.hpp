// Moving samples between rows and lanes.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace tamis::cpu {

/// 16 bytes of T: a vector that every processor has.
template <class T>
struct Narrow {
  using Vector [[gnu::vector_size(16)]] = T;
  static constexpr std::int64_t size = 16 / sizeof(T);

  static Vector load(const T* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(T* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }
};

/// Two vectors' samples, those at even places and those at odd ones.
template <class T>
[[gnu::always_inline]] inline void deinterleave(const T* from, T* even, T* odd) {
  using N = Narrow<T>;
  const auto a = N::load(from);
  const auto b = N::load(from + N::size);
  if constexpr (N::size == 2) {
    N::store(even, __builtin_shufflevector(a, b, 0, 2));
    N::store(odd, __builtin_shufflevector(a, b, 1, 3));
  } else {
    N::store(even, __builtin_shufflevector(a, b, 0, 2, 4, 6));
    N::store(odd, __builtin_shufflevector(a, b, 1, 3, 5, 7));
  }
}

template <class T>
[[gnu::always_inline]] inline void interleave(const T* even, const T* odd, T* to) {
  using N = Narrow<T>;
  const auto a = N::load(even);
  const auto b = N::load(odd);
  if constexpr (N::size == 2) {
    N::store(to, __builtin_shufflevector(a, b, 0, 2));
    N::store(to + N::size, __builtin_shufflevector(a, b, 1, 3));
  } else {
    N::store(to, __builtin_shufflevector(a, b, 0, 4, 1, 5));
    N::store(to + N::size, __builtin_shufflevector(a, b, 2, 6, 3, 7));
  }
}

/// to(j)[i] = from(i)[j], for the square whose corner is at (i, j).
template <class T, class From, class To>
[[gnu::always_inline]] inline void transpose_square(const From& from, const To& to, std::int64_t i, std::int64_t j) {
  using N = Narrow<T>;
  const auto a = N::load(from(i) + j);
  const auto b = N::load(from(i + 1) + j);
  if constexpr (N::size == 2) {
    N::store(to(j) + i, __builtin_shufflevector(a, b, 0, 2));
    N::store(to(j + 1) + i, __builtin_shufflevector(a, b, 1, 3));
  } else {
    const auto c = N::load(from(i + 2) + j);
    const auto d = N::load(from(i + 3) + j);
    const auto ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const auto ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const auto cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const auto cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    N::store(to(j) + i, __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5));
    N::store(to(j + 1) + i, __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7));
    N::store(to(j + 2) + i, __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5));
    N::store(to(j + 3) + i, __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7));
  }
}

/// to(j)[i] = from(i)[j] for i < rows and j < columns, where `from` and `to` give the addresses of rows.
template <class T, std::int64_t rows, std::int64_t columns, class From, class To>
[[gnu::always_inline]] inline void transpose(const From& from, const To& to) {
  constexpr std::int64_t side = rows % Narrow<T>::size == 0 && columns % Narrow<T>::size == 0 ? Narrow<T>::size : 1;
  for (std::int64_t j = 0; j < columns; j += side) {
    for (std::int64_t i = 0; i < rows; i += side) {
      if constexpr (side == 1) {
        to(j)[i] = from(i)[j];
      } else {
        transpose_square<T>(from, to, i, j);
      }
    }
  }
}

}  // namespace tamis::cpu
