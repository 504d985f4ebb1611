// Floats whose rows start at multiples of 16 bytes go to shared memory a vector at a time, and take no register.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cuda/device/intrinsics.cuh"
#include "cuda/device/marching.cuh"

namespace tamis::cuda {

/// Whether that suits tiles whose inputs start at `first_column`, or a multiple of 4 from it.
inline bool has_aligned_rows(const Batch& batch, const AxisMap& y, const AxisMap& x, std::int64_t first_column) {
  const auto is_aligned = [](std::int64_t bytes) { return bytes % 16 == 0; };
  return batch.in_type == DType::float32 && x.in_stride == 4 && y.border != Border::constant &&
         x.border != Border::constant && is_aligned(y.in_stride) &&
         is_aligned(reinterpret_cast<std::intptr_t>(batch.in) + 4 * (first_column - x.in.first.begin)) &&
         std::all_of(batch.dimensions, batch.dimensions + batch.rank,
                     [&](const Batch::Dimension& each) { return is_aligned(each.stride.in); });
}

/// A thread's part in staging bands of `rows` by `columns`. Columns that are not wanted are left as they are.
template <int threads, int rows, int columns, Route route>
class AlignedRows {
 public:
  /// In shared memory, for the columns that go one by one.
  using Edges = std::int64_t[columns];

  /// Every thread of the block makes one, and then synchronises.
  __device__ AlignedRows(const std::byte* plane, const AxisMap& x, std::int64_t first_column, Interval wanted,
                         Edges& edges)
      : plane_(plane), edges_(edges) {
    const auto column_of = [&](std::int64_t i) {
      return static_cast<int>(nearest_in({0, columns + 1}, i - first_column));
    };
    first_ = column_of(wanted.begin);
    const int end = column_of(wanted.end);
    const int first_whole = min(round_up(column_of(max(wanted.begin, x.in.first.begin)), 4), end);
    const int end_whole = max(column_of(min(wanted.end, x.in.first.end)) / 4 * 4, first_whole);
    before_ = first_whole - first_;
    skipped_ = end_whole - first_whole;
    edge_count_ = end - first_ - skipped_;
    for (int e = threadIdx.x; e < edge_count_; e += threads) edges[e] = x.in_offset(first_column + edge_column(e));

    // Eight lanes copy together, and take fewer sectors if they start a line of the cache.
    const std::byte* const start = plane + 4 * (first_column - x.in.first.begin);
    column_ = (threadIdx.x + -static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(start)) / 16 % 8) % vectors * 4;
    has_vector_ = threadIdx.x < groups * vectors && first_whole <= column_ && column_ < end_whole;
    vector_ = start + 4 * column_;
    // Otherwise the compiler adds its terms anew for each row.
    asm("" : "+l"(vector_));
  }

  /// `wait_for_copies` ends it. All addresses come first, since a copy is slow to follow a read of shared memory.
  template <int pitch>
  __device__ __forceinline__ void start(const std::int64_t* offsets, float (&to)[rows][pitch]) const {
    if (has_vector_) {
      const int first_row = threadIdx.x / vectors * share;
      const std::byte* from[share];
#pragma unroll
      for (int i = 0; i < share; ++i) from[i] = vector_ + offsets[first_row + i];
#pragma unroll
      for (int i = 0; i < share; ++i) {
        if (i < last_share || first_row + i < rows) copy_vector_async<route>(&to[first_row + i][column_], from[i]);
      }
    }
#pragma unroll 1
    for (int e = threadIdx.x / (rows / 4); e < edge_count_; e += threads / (rows / 4)) {
      const int first_row = threadIdx.x % (rows / 4) * 4;
      const std::byte* from[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) from[i] = plane_ + edges_[e] + offsets[first_row + i];
#pragma unroll
      for (int i = 0; i < 4; ++i) copy_async(&to[first_row + i][edge_column(e)], from[i]);
    }
  }

  /// Starts bringing a later band into the cache. Eight neighbouring vectors share out their rows.
  __device__ __forceinline__ void look_ahead(const std::int64_t* offsets) const {
    static_assert(share <= 8);
    if (has_vector_) prefetch(vector_ + offsets[min(threadIdx.x / vectors * share + threadIdx.x % 8, rows - 1U)]);
  }

 private:
  static constexpr int vectors = round_up(columns / 4, 8);
  /// Each group of threads takes a share of the rows.
  static constexpr int groups = threads / vectors;
  static constexpr int share = ceil_div(rows, groups);
  static constexpr int last_share = rows - (groups - 1) * share;

  [[nodiscard]] __device__ int edge_column(int e) const { return first_ + e + (e < before_ ? 0 : skipped_); }

  const std::byte* plane_;
  const Edges& edges_;
  const std::byte* vector_;
  bool has_vector_;
  int column_;
  /// The first wanted column, the edges from it on, and the columns of the vectors that follow them.
  int first_;
  int before_;
  int skipped_;
  int edge_count_;
};

}  // namespace tamis::cuda
