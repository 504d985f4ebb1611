#include "cpu/fourier/block_fft.hpp"

#include <algorithm>

#include "cpu/simd.hpp"

namespace tamis::cpu {

template <class T>
std::unique_ptr<LineFft<T>> make_line_fft(std::int64_t length) {
#ifdef __x86_64__
  if (simd() >= Simd::avx2) return ducc_avx2::make_line_fft<T>(length);
#endif
  return ducc_baseline::make_line_fft<T>(length);
}

template std::unique_ptr<LineFft<float>> make_line_fft(std::int64_t);
template std::unique_ptr<LineFft<double>> make_line_fft(std::int64_t);

template <class T>
BlockFft<T>::BlockFft(const BlockLayout& of)
    : layout(of), columns(std::min(of.lengths[2], of.out_lengths[2]) / 2 + 1), strips(ceil_div(columns, lanes)) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t n = layout.lengths[axis];
    const std::int64_t m = layout.out_lengths[axis];
    longest[axis] = std::max(n, m);
    forward[axis] = axis > 0 && n == layout.lengths[axis - 1] ? forward[axis - 1] : make_line_fft<T>(n);
    inverse[axis] = n == m ? forward[axis] : make_line_fft<T>(m);
  }
  // An odd distance between planes spreads a column over the cache's sets.
  plane_rows = longest[0] == 1 ? longest[1] : longest[1] | 1;
  strip_rows = longest[0] * plane_rows;
}

template <class T>
std::int64_t BlockFft<T>::row_lanes(std::int64_t blocks) const {
  return 2 * blocks * ceil_div(longest[0] * longest[1], 2) >= lanes ? lanes : 1;
}

template <class T>
std::int64_t BlockFft<T>::workspace_size(std::int64_t blocks) const {
  std::int64_t size = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // A line, and ducc's spare room, which also holds the rows on their way in and out.
    const std::int64_t line = room_for(longest[axis]);
    const std::int64_t spare = std::max(forward[axis]->spare_entries(), inverse[axis]->spare_entries());
    size = std::max(size, (line + room_for(std::max(spare, line))) * (axis == 2 ? 2 * row_lanes(blocks) : entry));
  }
  return size;
}

template <class T>
std::int64_t BlockFft<T>::table_bytes() const {
  std::int64_t bytes = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    bytes += forward[axis]->bytes() + (inverse[axis] == forward[axis] ? 0 : inverse[axis]->bytes());
  }
  return bytes;
}

template struct BlockFft<float>;
template struct BlockFft<double>;

}  // namespace tamis::cpu
