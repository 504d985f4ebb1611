// Transforms of a few lines of a dense array, which go through the lanes of a vector side by side.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "core/arithmetic.hpp"
#include "cpu/fourier/line_fft.hpp"
#include "cpu/fourier/row_pairs.hpp"
#include "cpu/fourier/transpose.hpp"

namespace tamis::cpu {

/// lines[j * width + i] = rows[i][j], for j < count.
template <class T, std::size_t width>
void rows_to_lanes(const std::array<const T*, width>& rows, std::int64_t count, T* lines) {
  constexpr std::int64_t side = Narrow<T>::size;
  std::int64_t x = 0;
  for (; x + side <= count; x += side) {
    transpose<T, width, side>([&](std::int64_t i) { return rows[i] + x; },
                              [&](std::int64_t j) { return lines + (x + j) * width; });
  }
  for (; x < count; ++x) {
    for (std::size_t i = 0; i < width; ++i) lines[x * width + i] = rows[i][x];
  }
}

template <class T, std::size_t width>
void lanes_to_rows(const T* lines, std::int64_t count, const std::array<T*, width>& rows) {
  constexpr std::int64_t side = Narrow<T>::size;
  std::int64_t x = 0;
  for (; x + side <= count; x += side) {
    transpose<T, side, width>([&](std::int64_t j) { return lines + (x + j) * width; },
                              [&](std::int64_t i) { return rows[i] + x; });
  }
  for (; x < count; ++x) {
    for (std::size_t i = 0; i < width; ++i) rows[i][x] = lines[x * width + i];
  }
}

/// The transforms of one length, on `lanes` lines at a time.
template <class T, std::int64_t lanes>
class DenseLines {
 public:
  /// The real parts of `lanes` lines, then their imaginary parts.
  using Rows = std::array<std::int64_t, 2 * lanes>;
  /// The vectors of columns that are loaded together, so that a visit to a row takes several cache lines.
  static constexpr std::int64_t strips = lanes == 1 ? 1 : 2;

  explicit DenseLines(std::int64_t length) : n_(length), pitch_((n_ + 3) * entry), fft_(make_line_fft<T>(length)) {}

  /// The numbers that one thread works in.
  [[nodiscard]] std::int64_t workspace_size() const {
    return round_up(strips * pitch_ + std::max(pitch_, fft_->spare_entries() * entry), 32);
  }
  [[nodiscard]] std::int64_t table_bytes() const { return fft_->bytes(); }

  /// Those rows of real samples to their half spectra. A row may be listed twice.
  void forward_rows(const T* samples, T* spectra, const Rows& rows, T* line) const {
    const std::int64_t columns = n_ / 2 + 1;
    T* const spare = line + pitch_;
    rows_to_lanes(addresses(samples, rows, n_), n_, line);
    const T* const result = fft_->run(line, spare, lanes, true);
    T* const parts = result == line ? spare : line;
    for (std::int64_t k = 0; k < columns; ++k)
      untangle<T, lanes>(result + k * entry, result + (k == 0 ? 0 : n_ - k) * entry, T{0.5}, parts + 2 * k * entry);
    lanes_to_rows(parts, 2 * columns, addresses(spectra, rows, 2 * columns));
  }

  void inverse_rows(const T* spectra, T* samples, const Rows& rows, T* line) const {
    const std::int64_t columns = n_ / 2 + 1;
    T* const parts = line + pitch_;
    rows_to_lanes(addresses(spectra, rows, 2 * columns), 2 * columns, parts);
    for (std::int64_t k = 0; k < columns; ++k) {
      if (k == 0 || 2 * k == n_) {
        std::copy_n(parts + 2 * k * entry, entry, line + k * entry);
      } else {
        tangle<T, lanes>(parts + 2 * k * entry, line + k * entry, line + (n_ - k) * entry);
      }
    }
    lanes_to_rows(fft_->run(line, parts, lanes, false), n_, addresses(samples, rows, n_));
  }

  /// Up to `lanes` complex lines that follow each other.
  void transform_rows(T* first, std::int64_t count, bool forward, T* line) const {
    std::array<std::int64_t, lanes> rows{};
    for (std::int64_t i = 0; i < lanes; ++i) rows[i] = std::min(i, count - 1);
    rows_to_lanes(addresses<const T>(first, rows, 2 * n_), 2 * n_, line);
    lanes_to_rows(fft_->run(line, line + pitch_, lanes, forward), 2 * n_, addresses(first, rows, 2 * n_));
  }

  /// Up to `strips * lanes` neighbouring columns of a complex matrix that is `width` wide.
  void transform_columns(T* first, std::int64_t count, std::int64_t width, bool forward, T* lines) const {
    const std::int64_t used = ceil_div(count, lanes);
    std::array<T*, strips> homes{};
    for (std::int64_t strip = 0; strip < strips; ++strip) homes[strip] = lines + strip * pitch_;
    const auto each_entry = [&, n = n_](const auto& move) {
      for (std::int64_t k = 0; k < n; ++k) {
        T* const row = first + k * 2 * width;
        for (std::int64_t strip = 0; strip < used; ++strip) {
          if (k + ahead < n) __builtin_prefetch(row + ahead * 2 * width + (strip + 1) * entry - 1);
          move(row + strip * entry, count - strip * lanes, homes[strip] + k * entry);
        }
        if (k + ahead < n) __builtin_prefetch(row + ahead * 2 * width);
      }
    };
    each_entry([](const T* numbers, std::int64_t left, T* parts) { split(numbers, left, parts); });
    for (std::int64_t strip = 0; strip < used; ++strip) {
      T* const result = fft_->run(homes[strip], lines + strips * pitch_, lanes, forward);
      if (strip + 1 == used) homes[strip] = result;
      if (result != homes[strip]) std::copy_n(result, n_ * entry, homes[strip]);
    }
    each_entry([](T* numbers, std::int64_t left, const T* parts) { weave(parts, left, numbers); });
  }

 private:
  static constexpr std::int64_t entry = 2 * lanes;
  /// Processors do not foresee reads that are pages apart.
  static constexpr std::int64_t ahead = 8;

  template <class Number, std::size_t count>
  static std::array<Number*, count> addresses(Number* first, const std::array<std::int64_t, count>& rows,
                                              std::int64_t pitch) {
    std::array<Number*, count> result{};
    for (std::size_t i = 0; i < count; ++i) result[i] = first + rows[i] * pitch;
    return result;
  }

  /// The first `lanes` of `count` complex numbers as an entry, with zeros for those that are missing.
  static void split(const T* __restrict numbers, std::int64_t count, T* __restrict parts) {
    if (count >= lanes && lanes % Narrow<T>::size == 0) {
      for (std::int64_t i = 0; i < lanes; i += Narrow<T>::size)
        deinterleave(numbers + 2 * i, parts + i, parts + lanes + i);
      return;
    }
    for (std::int64_t i = 0; i < lanes; ++i) {
      parts[i] = i < count ? numbers[2 * i] : T{};
      parts[lanes + i] = i < count ? numbers[2 * i + 1] : T{};
    }
  }

  static void weave(const T* __restrict parts, std::int64_t count, T* __restrict numbers) {
    if (count >= lanes && lanes % Narrow<T>::size == 0) {
      for (std::int64_t i = 0; i < lanes; i += Narrow<T>::size)
        interleave(parts + i, parts + lanes + i, numbers + 2 * i);
      return;
    }
    for (std::int64_t i = 0; i < std::min(count, lanes); ++i) {
      numbers[2 * i] = parts[i];
      numbers[2 * i + 1] = parts[lanes + i];
    }
  }

  std::int64_t n_;
  /// The room for a line, or for the half spectra of its two rows.
  std::int64_t pitch_;
  std::unique_ptr<const LineFft<T>> fft_;
};

}  // namespace tamis::cpu
