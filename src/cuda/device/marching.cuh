// What the kernels that march along an axis share.
#pragma once

#include "cuda/device/launch.cuh"
#include "cuda/filter/short_filter.hpp"

namespace tamis::cuda {

__device__ inline std::int64_t nearest_in(Interval interval, std::int64_t i) {
  return max(interval.begin, min(i, interval.end - 1));
}

/// The offsets of consecutive rows of the extended input, in shared memory. Resolving the border
/// here, once, is what keeps it out of the inner loops.
template <int capacity>
struct alignas(16) RowTable {
  static constexpr int words = ceil_div(capacity, warp_size);

  /// 0, which can always be read, for a row that is constant. The nearest wanted row stands in for one that is not.
  std::int64_t offsets[words * warp_size];
  unsigned constant[words + 1];

  /// Entry i is row `first + i`. Every thread of the block calls it, and then synchronises.
  __device__ void fill(const AxisMap& map, std::int64_t first, int count, Interval wanted) {
    for (int i = threadIdx.x; i < round_up(count, warp_size); i += blockDim.x) {
      const std::int64_t offset = map.in_offset(nearest_in(wanted, first + i));
      offsets[i] = is_missing(offset) ? 0 : offset;
      const unsigned bits = __ballot_sync(whole_warp, is_missing(offset));
      if (i % warp_size == 0) constant[i / warp_size] = bits;
    }
  }

  /// Bit j says whether entry i + j is the constant.
  [[nodiscard]] __device__ unsigned constant_bits(unsigned i) const {
    return __funnelshift_r(constant[i / warp_size], constant[i / warp_size + 1], i);
  }
};

/// A thread's column of the input.
struct Column {
  const std::byte* address = nullptr;
  /// All set if the whole column is the constant.
  unsigned constant_bits = 0;

  Column() = default;

  __device__ Column(const std::byte* base, std::int64_t offset)
      : address(is_missing(offset) ? base : base + offset), constant_bits(is_missing(offset) ? ~0U : 0U) {}
};

/// column / channels, for one to four channels.
__device__ inline int pixel_of(int column, int channels) {
  return channels == 3 ? __umulhi(column, 0x55555556U) : column >> channels / 2;
}

/// Sample `column` of a row of the pixels `inputs`, or of their last if it lies beyond them.
__device__ inline Column tile_column(const std::byte* base, const RowTiles& tiles, const AxisMap& x, Interval inputs,
                                     int column) {
  const int pixel = pixel_of(column, tiles.channels);
  return {base + (column - pixel * tiles.channels) * tiles.channel_stride.in,
          x.in_offset(min(inputs.begin + pixel, inputs.end - 1))};
}

/// How much of a tile of `size`, from `first` on, lies in the output.
__device__ inline int clipped(int size, const AxisMap& map, std::int64_t first) {
  return map.out.end - first < size ? static_cast<int>(map.out.end - first) : size;
}

/// The outputs of a block that marches down a chunk of a tile's columns.
struct Strip {
  template <class Work>
  __device__ explicit Strip(const Work& work) {
    const auto [tile, chunk, item] = work.tiles.place(blockIdx.x, work.chunks);
    offsets = work.batch.offsets(item);
    left = work.x.map.out.begin + std::int64_t{tile} * work.tiles.width;
    top = work.y.map.out.begin + std::int64_t{chunk} * work.chunk;
    width = clipped(work.tiles.width, work.x.map, left);
    height = clipped(work.chunk, work.y.map, top);
  }

  Offsets offsets;
  std::int64_t left;
  std::int64_t top;
  int width;
  int height;
};

/// What every kernel of a `ShortFilter` is given.
struct ShortWork {
  Batch batch;
  RowTiles tiles;
  ShortAxis y;
  ShortAxis x;
  DType loaded_type;
  float value;
  /// Along the axis of the march.
  int chunk;
  unsigned chunks;
  /// Where the input is the output (seams.cuh).
  std::byte* seams;

  /// Those of a kernel that works on strips.
  [[nodiscard]] constexpr std::int64_t blocks() const { return batch.size * tiles.count * chunks; }
};

/// sums[i] += the sum of weights[k] * values[i + k], in the order of k. The last `certain` taps are present;
/// if that is none, the filter may also end early.
template <int taps, int certain, int n, int count>
__device__ __forceinline__ void convolve(const float (&values)[count], const Taps& filter, float (&sums)[n]) {
  static_assert(count >= n + taps - 1);
#pragma unroll
  for (int k = 0; k < taps; ++k) {
    if (certain == 0 && k >= filter.end) break;
    if (k < taps - certain && k < filter.first) continue;
#pragma unroll
    for (int i = 0; i < n; ++i) sums[i] = fmaf(filter.weights[k], values[i + k], sums[i]);
  }
}

/// Calls `function` with the first of the unrolled lengths from `first` to `last` that holds `taps`, as a constant.
template <int first, int last, class Function>
constexpr auto with_taps(int taps, Function function) {
  if constexpr (first < last) {
    if (taps > first) return with_taps<unrolled_taps(first + 1), last>(taps, function);
  }
  return function(std::integral_constant<int, first>{});
}

}  // namespace tamis::cuda
