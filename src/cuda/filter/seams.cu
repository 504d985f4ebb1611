#include "cuda/filter/seams.cuh"

namespace tamis::cuda {

namespace {

constexpr int seam_threads = 256;
constexpr int seam_loads = 8;

/// Copies rows of `width` samples. `row_of(r)` and `column_of(c)` are offsets, and 0 is stored for a constant.
template <class Bits, class Row, class Column>
__device__ __forceinline__ void copy_rows(const std::byte* plane, int rows, int width, const Row& row_of,
                                          const Column& column_of, std::byte* to) {
  const int columns = min(width, seam_threads);
  const int groups = seam_threads / max(columns, 1);
  if (threadIdx.x >= groups * columns) return;
  for (int column = threadIdx.x % columns; column < width; column += columns) {
    const std::int64_t column_offset = column_of(column);
    for (int first = threadIdx.x / columns; first < rows; first += seam_loads * groups) {
      Bits samples[seam_loads];
#pragma unroll
      for (int i = 0; i < seam_loads; ++i) {
        const std::int64_t offset = column_offset + row_of(min(first + i * groups, rows - 1));
        samples[i] = is_missing(offset) ? 0 : *reinterpret_cast<const Bits*>(plane + offset);
      }
#pragma unroll
      for (int i = 0; i < seam_loads; ++i) {
        if (first + i * groups < rows) reinterpret_cast<Bits*>(to)[(first + i * groups) * width + column] = samples[i];
      }
    }
  }
}

template <class Bits>
__global__ void __launch_bounds__(seam_threads) seam_kernel(const __grid_constant__ ShortWork work) {
  constexpr int size = sizeof(Bits);
  const Seams seams(work, Strip(work));
  const int channels = work.tiles.channels;
  const auto column_at = [&](std::int64_t x, int sample) { return work.x.map.in_offset(x) + sample % channels * size; };
  copy_rows<Bits>(
      seams.plane, seams.y.foreign(), seams.rim_bytes() / size,
      [&](int row) { return work.y.map.in_offset(seams.y.input_at(row)); },
      [&](int sample) { return column_at(seams.x.own.begin + sample / channels, sample); }, seams.rims);
  copy_rows<Bits>(
      seams.plane, static_cast<int>(seams.y.wanted.size()), seams.side_bytes() / size,
      [&](int row) { return work.y.map.in_offset(seams.y.wanted.begin + row); },
      [&](int sample) { return column_at(seams.x.input_at(sample / channels), sample); }, seams.sides);
}

}  // namespace

std::optional<std::int64_t> seam_bytes_of(const ShortWork& work) {
  const std::int64_t size = size_of(work.batch.in_type);
  const bool is_dense = work.x.map.in_stride == work.tiles.channels * size &&
                        (work.tiles.channels == 1 || work.tiles.channel_stride.in == size);
  return is_dense && work.y.taps + work.x.taps > 2 ? std::optional(work.blocks() * Seams::bytes_of_block(work))
                                                   : std::nullopt;
}

void save_seams(const ShortWork& work, Stream stream) {
  const std::int64_t size = size_of(work.batch.in_type);
  launch(size == 1   ? seam_kernel<std::uint8_t>
         : size == 2 ? seam_kernel<std::uint16_t>
                     : seam_kernel<std::uint32_t>,
         {work.blocks(), seam_threads, 0, stream}, work);
}

}  // namespace tamis::cuda
