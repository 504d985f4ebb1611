// Two ways for tensor_plane_filter.cu to bring a band of rows into shared memory, and take it out as tiles.
#pragma once

#include "cuda/filter/aligned_rows.cuh"
#include "cuda/filter/tensor_plane.cuh"

namespace tamis::cuda::tensor::plane {

/// Stages samples of any type and layout. Each lane splits a piece of several columns.
template <int diagonals>
class Pieces {
  static constexpr int columns = ceil_div(threads + (diagonals - 1) * side, warp_size);
  /// Each warp stages a piece of every column of the band.
  static constexpr int piece = longest_band / warps;

 public:
  static constexpr int band = longest_band;
  static constexpr int blocks = 2;
  using Staged = SharedTile[band / side][columns * warp_size / side];

  __device__ Pieces(const TensorPlaneWork& work, const std::byte* plane, std::int64_t left, Staged& staged)
      : work_(work), staged_(staged) {
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      const std::int64_t x = left - work.x.anchor + i * warp_size + threadIdx.x % warp_size;
      const Column column(plane, work.x.map.in_offset(nearest_in(work.x.reach(), x)));
      from_[i] = column.address;
      constant_columns_ |= column.constant_bits & 1U << i;
    }
  }

  __device__ __forceinline__ void fetch(int /*row*/, const std::int64_t* offsets) {
    next_.start(from_, offsets + first_row(), work_.batch.in_type);
  }

  /// The block then synchronises.
  __device__ __forceinline__ void stage(unsigned constant_rows) {
    float values[columns * piece];
    next_.take(values, work_.batch.in_type);
    if ((constant_rows | constant_columns_) != 0 || work_.x.scale_in != 1) {
#pragma unroll
      for (int i = 0; i < columns * piece; ++i) {
        const unsigned is_constant = (constant_rows >> first_row() >> i % piece | constant_columns_ >> i / piece) & 1;
        values[i] = (is_constant != 0 ? work_.value : values[i]) * work_.x.scale_in;
      }
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      SharedTile& tile = staged_[first_row() / side][2 * i + threadIdx.x / side % 2];
      tile.store(first_row() / piece % 2 * side + threadIdx.x % side, split(values + i * piece));
    }
  }

  /// As a right factor. Rows count from the start of the march, and tiles from the warp's first.
  [[nodiscard]] __device__ __forceinline__ Halves tile(int row, int across) const {
    const SharedTile& own = staged_[row / side % 2][threadIdx.x / warp_size * 2 + across];
    return own.factor<Factor::right>(threadIdx.x % warp_size);
  }

 private:
  static __device__ unsigned first_row() { return threadIdx.x / warp_size * piece; }

  const TensorPlaneWork& work_;
  Staged& staged_;
  const std::byte* from_[columns];
  unsigned constant_columns_ = 0;
  Prefetch<piece, columns> next_;
};

/// Stages what an earlier pass has made as it is, in two bands by turns. Each warp splits what it takes.
template <int diagonals>
class Vectors {
  static constexpr int columns = threads + (diagonals - 1) * side;
  using Rows = AlignedRows<threads, side, columns, Route::through_cache>;

 public:
  static constexpr int band = side;
  static constexpr int blocks = diagonals <= 3 ? 4 : 3;
  struct Staged {
    /// Four rows of eight floats use different banks.
    alignas(16) float bands[2][band][round_up(columns, warp_size) + 8];
    Rows::Edges edges;
  };

  __device__ Vectors(const TensorPlaneWork& work, const std::byte* plane, std::int64_t left, Staged& staged)
      : staged_(staged), rows_(plane, work.x.map, left - work.x.anchor, reach_of(work.x, left), staged.edges) {
    // Columns that weigh 0 have to be finite.
    for (int i = threadIdx.x; i < sizeof staged.bands / 16; i += threads)
      reinterpret_cast<uint4*>(staged.bands)[i] = {};
  }

  __device__ __forceinline__ void fetch(int row, const std::int64_t* offsets) {
    rows_.start(offsets, staged_.bands[row / band % 2]);
  }

  __device__ __forceinline__ void stage(unsigned /*constant_rows*/) { wait_for_copies(); }

  [[nodiscard]] __device__ __forceinline__ Halves tile(int row, int across) const {
    const int lane = threadIdx.x % warp_size;
    const int column = threadIdx.x / warp_size * warp_size + across * side + lane % 4 * 2;
    float2 pairs[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* const line = staged_.bands[row / band % 2][row % band + i / 2 * 8 + lane / 4];
      pairs[i] = *reinterpret_cast<const float2*>(line + column + i % 2 * 8);
    }
    return split(&pairs[0].x);
  }

 private:
  static __device__ Interval reach_of(const tensor::Axis& x, std::int64_t left) {
    return {x.reach().begin, min(x.reach().end, left - x.anchor + threads + x.taps - 1)};
  }

  Staged& staged_;
  Rows rows_;
};

}  // namespace tamis::cuda::tensor::plane
