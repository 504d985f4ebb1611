// Two ways for tensor_plane_filter.cu to store its tiles of results.
#pragma once

#include "cuda/filter/dense_rows.cuh"
#include "cuda/filter/tensor_plane.cuh"

namespace tamis::cuda::tensor::plane {

/// The outputs of a block, from a multiple of `side` on along both axes.
struct Outline {
  std::byte* corner;
  std::int64_t left;
  int first_row;
  int height;
};

/// Stores in any layout. Each warp turns its tiles, so that a lane has a column.
class Columns {
 public:
  using Staged = Turntable[warps];

  __device__ Columns(const TensorPlaneWork& work, const Outline& outline, Staged& staged)
      : work_(work),
        turntable_(staged[threadIdx.x / warp_size]),
        out_(outline.corner + threadIdx.x * work.x.map.out_stride),
        first_(outline.first_row),
        end_(work.x.map.out.contains(outline.left + threadIdx.x) ? outline.height : 0) {}

  /// The warp's two tiles, from that row on.
  __device__ __forceinline__ void take(const Floats (&sums)[2], int row) {
    float column[side];
    turntable_.turn(sums[0], sums[1], column);
    store_between(out_, work_.y.map.out_stride, work_.batch.out_type, column, first_ - row, end_ - row);
    out_ += side * work_.y.map.out_stride;
  }

  __device__ __forceinline__ void flush(int /*row*/) {}

 private:
  const TensorPlaneWork& work_;
  Turntable& turntable_;
  std::byte* out_;
  int first_;
  int end_;
};

/// Stores dense rows of uint16 that start with a tile, through two bands by turns.
class WholeRows {
  using Rows = DenseRows<std::uint16_t, threads, side>;

 public:
  using Staged = Rows::Band[2];

  __device__ WholeRows(const TensorPlaneWork& work, const Outline& outline, Staged& staged)
      : staged_(staged),
        rows_(outline.corner, work.y.map, clipped(threads, work.x.map, outline.left)),
        first_(outline.first_row),
        end_(outline.height) {}

  __device__ __forceinline__ void take(const Floats (&sums)[2], int row) {
    const int column = threadIdx.x / warp_size * warp_size + threadIdx.x % warp_size / 4;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      std::uint16_t* const to = rows_.place(staged_[row / side % 2], threadIdx.x % 4 * 2 + r % 2 + r / 2 * 8) + column;
#pragma unroll
      for (int i = 0; i < 4; ++i) to[8 * i] = from_work<std::uint16_t>(sums[i / 2][i % 2 * 2 + r % 2 + r / 2 * 4]);
    }
  }

  /// What has been taken from that row on, once the block has synchronised.
  __device__ __forceinline__ void flush(int row) { rows_.store(staged_[row / side % 2], first_ - row, end_ - row); }

 private:
  Staged& staged_;
  Rows rows_;
  int first_;
  int end_;
};

}  // namespace tamis::cuda::tensor::plane
