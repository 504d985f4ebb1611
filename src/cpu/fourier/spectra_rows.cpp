// The passes along the rows, which also read the input and write the output.
#include <algorithm>
#include <cmath>

#include "cpu/convolution/convolution.hpp"
#include "cpu/fourier/row_pairs.hpp"
#include "cpu/fourier/spectra.hpp"
#include "cpu/fourier/transpose.hpp"
#include "cpu/rows/extended_rows.hpp"
#include "plan/fourier/convolution.hpp"
#include "plan/fourier/transform.hpp"

namespace tamis::cpu {
namespace {

/// Where a row lies in its block.
struct Row {
  std::int64_t block = -1;
  std::int64_t z = 0;
  std::int64_t y = 0;
};

/// Deals out the rows of some blocks in groups. The two of a pair share a block, or a NaN in one block would reach
/// another; a row without a partner has block -1 beside it.
template <std::int64_t lanes>
struct Pairing {
  std::int64_t blocks;
  Interval z;
  Interval y;
  std::int64_t rows = z.size() * y.size();
  std::int64_t pairs = ceil_div(rows, 2);

  [[nodiscard]] std::int64_t groups() const { return ceil_div(blocks * pairs, lanes); }

  /// The rows that are real parts, then those that are imaginary parts.
  [[nodiscard]] std::array<Row, 2 * lanes> group(std::int64_t index) const {
    std::array<Row, 2 * lanes> result{};
    for (std::int64_t i = 0; i < 2 * lanes; ++i) {
      const std::int64_t pair = index * lanes + i % lanes;
      const std::int64_t row = pair % pairs * 2 + i / lanes;
      if (pair < blocks * pairs && row < rows)
        result[i] = {pair / pairs, z.begin + row / y.size(), y.begin + row % y.size()};
    }
    return result;
  }
};

/// Finds the blocks of successive rows, which are mostly the same.
class BlockFinder {
 public:
  BlockFinder(const BlockLayout& layout, const Region& out, std::int64_t first)
      : layout_(layout), out_(out), first_(first) {}

  /// The block of a row, and the whole-array coordinates of the row's first sample.
  std::pair<const FftBlock&, Extents> operator()(const Row& row) {
    if (row.block != index_) block_ = layout_.block(out_, first_ + row.block);
    index_ = row.block;
    Extents start = block_.start;
    start[layout_.slots[0]] += row.z;
    start[layout_.slots[1]] += row.y;
    return {block_, start};
  }

 private:
  const BlockLayout& layout_;
  const Region& out_;
  std::int64_t first_;
  std::int64_t index_ = -1;
  FftBlock block_{};
};

template <class T>
void load_block_row(const BlockLayout& layout, const Window& in, const FftBlock& block, const Row& row,
                    const Extents& start, T* samples) {
  const auto [z, y, x] = layout.slots;
  const std::int64_t filled = row.z < block.filled[z] && row.y < block.filled[y] ? block.filled[x] : 0;
  if (filled > 0)
    Extended{in, layout.in_extents, layout.border, layout.value}.load(start, x, filled, 1, samples, dtype_of<T>);
  std::fill(samples + filled, samples + layout.lengths[2], T{});
}

/// Stores the outputs that a row of a block holds, if any.
template <class T>
void store_block_row(const BlockLayout& layout, const Window& out, const FftBlock& block, Extents start,
                     const T* samples) {
  const auto [z, y, x] = layout.slots;
  if (!block.out[z].contains(start[z]) || !block.out[y].contains(start[y])) return;
  samples += block.out[x].begin - start[x];
  start[x] = block.out[x].begin;
  store_at(samples, dtype_of<T>, out, start, x, block.out[x].size(), 1);
}

template <class T>
T magnitude(double real, double imaginary, bool log) {
  // The careful functions are several times slower, and needed only at the ends of the range.
  const double squared = real * real + imaginary * imaginary;
  const auto size = static_cast<T>(std::isnormal(squared) ? std::sqrt(squared) : std::hypot(real, imaginary));
  return !log ? size : size < 1 ? std::log1p(size) : std::log(1 + size);
}

}  // namespace

template <class T>
template <std::int64_t lanes>
void Spectra<T>::load_by(const Window& in, T scale, std::atomic<bool>* guard) const {
  constexpr std::int64_t width = BlockFft<T>::lanes;
  const BlockLayout& layout = fft_.layout;
  const std::int64_t n = layout.lengths[2];
  const std::int64_t pitch = room_for(fft_.longest[2]);
  const Pairing<lanes> pairing{blocks_.size(), {0, layout.lengths[0]}, {0, layout.lengths[1]}};
  share(pairing.groups(), [&](std::int64_t group, T* line) {
    T* const spare = line + 2 * lanes * pitch;
    const auto rows = pairing.group(group);
    BlockFinder find(layout, out_, blocks_.begin);
    for (std::int64_t i = 0; i < 2 * lanes; ++i) {
      T* const samples = spare + i * pitch;
      std::fill(samples + (rows[i].block < 0 ? 0 : n), samples + round_up(n, width), T{});
      if (rows[i].block < 0) continue;
      const auto [block, start] = find(rows[i]);
      load_block_row(layout, in, block, rows[i], start, samples);
      if (guard == nullptr || !holds_unruly(samples, n, dtype_of<T>)) continue;
      std::replace_if(samples, samples + n, is_unruly<T>, T{});
      *guard = true;
    }
    for (std::int64_t x = 0; x < n; x += width) {
      transpose<T, 2 * lanes, width>([&](std::int64_t i) { return spare + i * pitch + x; },
                                     [&](std::int64_t j) { return line + (x + j) * 2 * lanes; });
    }

    const T* const result = fft_.forward[2]->run(line, spare, lanes, true);

    std::array<T, BlockFft<T>::entry> nowhere;
    std::array<T*, 2 * lanes> targets;
    std::array<std::int64_t, 2 * lanes> steps;
    for (std::int64_t i = 0; i < 2 * lanes; ++i) {
      targets[i] = rows[i].block < 0 ? nowhere.data() : at(0, rows[i].block, rows[i].z, rows[i].y);
      steps[i] = rows[i].block < 0 ? 0 : at(1, 0, 0, 0) - at(0, 0, 0, 0);
    }
    for (std::int64_t strip = 0; strip < fft_.strips; ++strip) {
      std::array<std::array<T, 4 * lanes>, width> tile;
      for (std::int64_t j = 0; j < width; ++j) {
        const std::int64_t k = strip * width + j;
        if (k < fft_.columns) {
          untangle<T, lanes>(result + k * 2 * lanes, result + opposite(k, n) * 2 * lanes, scale / 2, tile[j].data());
        } else {
          tile[j].fill(0);
        }
      }
      for (const std::int64_t part : {0, 1}) {
        transpose<T, width, 2 * lanes>([&](std::int64_t j) { return tile[j].data() + part * 2 * lanes; },
                                       [&](std::int64_t i) { return targets[i] + strip * steps[i] + part * width; });
      }
    }
  });
}

template <class T>
template <std::int64_t lanes>
void Spectra<T>::store_by(const Window& out) const {
  constexpr std::int64_t width = BlockFft<T>::lanes;
  const BlockLayout& layout = fft_.layout;
  const std::int64_t n = layout.lengths[2];
  const std::int64_t m = layout.out_lengths[2];
  const std::int64_t pitch = room_for(fft_.longest[2]);
  const Pairing<lanes> pairing{blocks_.size(), wanted(0), wanted(1)};
  share(pairing.groups(), [&](std::int64_t group, T* line) {
    T* const spare = line + 2 * lanes * pitch;
    const auto rows = pairing.group(group);
    const std::array<T, BlockFft<T>::entry> zeros{};
    std::array<const T*, 2 * lanes> sources;
    std::array<std::int64_t, 2 * lanes> steps;
    for (std::int64_t i = 0; i < 2 * lanes; ++i) {
      sources[i] = rows[i].block < 0 ? zeros.data() : at(0, rows[i].block, rows[i].z, rows[i].y);
      steps[i] = rows[i].block < 0 ? 0 : at(1, 0, 0, 0) - at(0, 0, 0, 0);
    }
    if (m > n) std::fill(line, line + m * 2 * lanes, T{});
    for (std::int64_t strip = 0; strip < fft_.strips; ++strip) {
      std::array<std::array<T, 4 * lanes>, width> tile;
      for (const std::int64_t part : {0, 1}) {
        transpose<T, 2 * lanes, width>([&](std::int64_t i) { return sources[i] + strip * steps[i] + part * width; },
                                       [&](std::int64_t j) { return tile[j].data() + part * 2 * lanes; });
      }
      for (std::int64_t j = 0; j < std::min(width, fft_.columns - strip * width); ++j) {
        const std::int64_t k = strip * width + j;
        if (2 * k == std::min(n, m)) {
          const Sources highest = sources_of(k, n, m);
          for (T& part : tile[j]) part *= static_cast<T>(highest.count * highest.weight);
        }
        if (k == opposite(k, m)) {
          std::copy_n(tile[j].data(), 2 * lanes, line + k * 2 * lanes);
        } else {
          tangle<T, lanes>(tile[j].data(), line + k * 2 * lanes, line + (m - k) * 2 * lanes);
        }
      }
    }

    const T* const result = fft_.inverse[2]->run(line, spare, lanes, false);

    T* const samples = result == line ? spare : line;
    for (std::int64_t x = 0; x < m; x += width) {
      transpose<T, width, 2 * lanes>([&](std::int64_t j) { return result + std::min(x + j, m - 1) * 2 * lanes; },
                                     [&](std::int64_t i) { return samples + i * pitch + x; });
    }
    BlockFinder find(layout, out_, blocks_.begin);
    for (std::int64_t i = 0; i < 2 * lanes; ++i) {
      if (rows[i].block < 0) continue;
      const auto [block, start] = find(rows[i]);
      store_block_row(layout, out, block, start, samples + i * pitch);
    }
  });
}

template <class T>
void Spectra<T>::load(const Window& in, T scale, std::atomic<bool>* guard) const {
  if (fft_.row_lanes(blocks_.size()) == 1) return load_by<1>(in, scale, guard);
  load_by<fft_lanes<T>>(in, scale, guard);
}

template <class T>
void Spectra<T>::store(const Window& out) const {
  if (fft_.row_lanes(blocks_.size()) == 1) return store_by<1>(out);
  store_by<fft_lanes<T>>(out);
}

template <class T>
void Spectra<T>::store_magnitudes(const Window& out, bool log) const {
  constexpr std::int64_t width = BlockFft<T>::lanes;
  const BlockLayout& layout = fft_.layout;
  const Triple& n = layout.lengths;
  transform([&](const Column<T>& column) {
    for (T* entry = column.entries; entry < column.entries + n[column.axis] * 2 * width; entry += 2 * width) {
      for (std::int64_t i = 0; i < width; ++i) entry[i] = magnitude<T>(entry[i], entry[width + i], log);
    }
  });

  const Interval zs = wanted(0);
  const Interval ys = wanted(1);
  const std::int64_t strip_step = at(1, 0, 0, 0) - at(0, 0, 0, 0);
  share(blocks_.size() * zs.size() * ys.size(), [&](std::int64_t index, T* samples) {
    const Row row{index / ys.size() / zs.size(), zs.begin + index / ys.size() % zs.size(),
                  ys.begin + index % ys.size()};
    const std::int64_t z = uncentred(row.z, n[0]);
    const std::int64_t y = uncentred(row.y, n[1]);
    // The negative frequencies of a row are as large as the positive ones of its opposite.
    const T* const positive = at(0, row.block, z, y);
    const T* const negative = at(0, row.block, opposite(z, n[0]), opposite(y, n[1]));
    const std::int64_t centre = n[2] / 2;
    for (std::int64_t k = 0; k <= centre; ++k) {
      const std::int64_t offset = k / width * strip_step + k % width;
      samples[centre - k] = negative[offset];
      if (centre + k < n[2]) samples[centre + k] = positive[offset];
    }
    BlockFinder find(layout, out_, blocks_.begin);
    const auto [block, start] = find(row);
    store_block_row(layout, out, block, start, samples);
  });
}

template void Spectra<float>::load(const Window&, float, std::atomic<bool>*) const;
template void Spectra<float>::store(const Window&) const;
template void Spectra<float>::store_magnitudes(const Window&, bool) const;
template void Spectra<double>::load(const Window&, double, std::atomic<bool>*) const;
template void Spectra<double>::store(const Window&) const;
template void Spectra<double>::store_magnitudes(const Window&, bool) const;

}  // namespace tamis::cpu
