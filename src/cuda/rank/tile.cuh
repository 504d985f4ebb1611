// The frame of the tiled rank kernels. A block loads its tile with the border into shared memory, where each sample of
// a window is a fixed offset.
#pragma once

#include "cuda/device/launch.cuh"
#include "cuda/rank/tile.hpp"
#include "cuda/rank/tuning.hpp"
#include "cuda/rank/words.cuh"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

inline constexpr int most_tiles_at_once = blocks_at_once(tuning::rank_threads, 5);

/// The blocks that should share a multiprocessor to hide one another's loads, as far as their registers allow.
template <class Word>
inline constexpr int tiles_at_once = std::is_class_v<Word> ? most_tiles_at_once
                                     : sizeof(Word) == 4   ? 4
                                                           : 3;

/// Calls `visit(i)` for each i below `count`, in one of the block's threads.
template <class Visit>
__device__ __forceinline__ void share_out(unsigned count, const Visit& visit) {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) visit(i);
}

__device__ __forceinline__ unsigned modulo(unsigned n, const Divisor& divisor) {
  return n - divisor.into(n) * divisor.value;
}

template <class Word>
class SharedTile {
 public:
  /// Every thread of the block calls it.
  __device__ __forceinline__ explicit SharedTile(const TiledJob& job)
      : job_(job),
        tile_(job.tile),
        x_(first(slot_x)),
        out_(job.out + job.axes[slot_x].out_offset(x_)),
        out_columns_(
            static_cast<unsigned>(smaller_key<std::int64_t>(job.axes[slot_x].out.end - x_, layers * tile_.width()))) {
    bool has_own_rows = true;
    share_out(tile_.listed_rows + tile_.out_rows,
              [&](int i) { has_own_rows &= list_row(i) || i >= tile_.listed_rows; });
    has_all_rows_ = __syncthreads_and(has_own_rows ? 1 : 0) != 0;
  }

  template <class T = Word>
  [[nodiscard]] __device__ T* inputs() const {
    return reinterpret_cast<T*>(shared_memory<std::byte>() + tile_.list_bytes);
  }
  [[nodiscard]] __device__ Word* spare() const { return inputs() + tile_.listed_words(); }
  [[nodiscard]] __device__ int in_place(int row) const { return places()[row]; }
  [[nodiscard]] __device__ int out_place(int row) const { return places()[tile_.listed_rows + row]; }

  /// Calls `take(row, column, word)` for each input of the listed rows. A thread reads one column of a batch of rows at
  /// a time.
  template <class Take>
  __device__ __forceinline__ void read(const Take& take) const {
    constexpr int batch = tuning::rank_batch;
    const unsigned columns = tile_.columns();
    const AxisMap& axis = job_.axes[slot_x];
    const std::int64_t left = x_ - job_.anchor[slot_x];
    const bool is_inside =
        left >= axis.in.first.begin && left + (layers - 1) * tile_.width() + columns <= axis.in.first.end;
    const std::byte* const first_column = job_.in + (left - axis.in.first.begin) * axis.in_stride;
    share_out(tile_.listed_rows / batch * columns, [&](unsigned item) {
      const unsigned part = job_.columns.into(item);
      const int row = part * batch;
      const int column = item - part * columns;
      const std::byte* starts[layers];
#pragma unroll
      for (int layer = 0; layer < layers; ++layer) {
        const unsigned x = column + layer * tile_.width();
        starts[layer] = is_inside ? first_column + x * axis.in_stride : job_.in + axis.in_offset(left + x);
      }
      Word words[batch];
      read_words(
          job_, [&](int i, int layer) { return starts[layer] + offsets()[row + i]; },
          has_all_rows_ && !is_absent(starts[0]) && !is_absent(starts[layers - 1]), words);
#pragma unroll
      for (int i = 0; i < batch; ++i) take(row + i, column, words[i]);
    });
  }

  /// Fills `inputs`.
  __device__ __forceinline__ void load() const {
    read([&](int row, int column, Word word) { inputs()[row * tile_.pitch() + column] = word; });
    __syncthreads();
  }

  /// The same, and says whether any is a NaN.
  __device__ __forceinline__ bool load_and_find_nan() const {
    Word largest{};
    bool found = false;
    read([&](int row, int column, Word word) {
      inputs()[row * tile_.pitch() + column] = word;
      if constexpr (std::is_floating_point_v<Word>) {
        found |= word != word;
      } else {
        largest = larger_key(largest, word);
      }
    });
    if constexpr (!std::is_floating_point_v<Word>) {
      for (int layer = 0; layer < layers; ++layer) found |= is_nan_key(job_, key_in(largest, layer));
    }
    return __syncthreads_or(found ? 1 : 0) != 0;
  }

  /// Calls `visit(row, column)` for the first output of each run of n rows.
  template <int n, class Visit>
  __device__ __forceinline__ void for_each_run(const Visit& visit) const {
    const int width_bits = __ffs(tile_.width()) - 1;
    share_out(tile_.out_rows / n << width_bits, [&](int i) { visit((i >> width_bits) * n, i & (tile_.width() - 1)); });
  }

  /// Those of n rows, from `row` on.
  template <int n>
  __device__ __forceinline__ void write(int row, int column, Word (&results)[n]) const {
    std::byte* starts[layers];
#pragma unroll
    for (int layer = 0; layer < layers; ++layer) {
      const unsigned x = column + layer * tile_.width();
      starts[layer] = out_ + (x < out_columns_ ? x * job_.axes[slot_x].out_stride : missing);
    }
    // They are all read before the first store, which the compiler must take to change them.
    std::int64_t rows[n];
#pragma unroll
    for (int i = 0; i < n; ++i) rows[i] = offsets()[tile_.listed_rows + row + i];
    write_words(
        job_, [&](int i, int layer) { return starts[layer] + rows[i]; }, !is_absent(starts[layers - 1] + rows[n - 1]),
        results);
  }

 private:
  static constexpr int layers = layers_in<Word>;

  [[nodiscard]] __device__ std::int64_t* offsets() const { return shared_memory<std::int64_t>(); }
  [[nodiscard]] __device__ int* places() const {
    return reinterpret_cast<int*>(offsets() + tile_.listed_rows + tile_.out_rows);
  }

  /// The index of the tile's first output.
  [[nodiscard]] __device__ __forceinline__ std::int64_t first(int slot) const {
    const unsigned tile = modulo(job_.block_steps[slot].into(blockIdx.x), job_.tiles[slot]);
    return job_.axes[slot].out.begin + std::int64_t{tile} * (tile_.outputs[slot] * (slot == slot_x ? layers : 1));
  }

  /// Says whether the row is in memory. The rows that fill up the last batch repeat the one before.
  __device__ __forceinline__ bool list_row(int i) const {
    const bool is_input = i < tile_.listed_rows;
    unsigned rest = is_input ? min(i, tile_.rows - 1) : i - tile_.listed_rows;
    std::int64_t offset = 0;
    int place = 0;
#pragma unroll 1
    for (int k = 0; k < job_.row_rank; ++k) {
      const auto& [slot, inputs, outputs] = job_.row_axes[k];
      const AxisMap& axis = job_.axes[slot];
      const int position = modulo(rest, is_input ? inputs : outputs);
      rest = (is_input ? inputs : outputs).into(rest);
      const std::int64_t index = first(slot) + position;
      place += position * tile_.strides[slot];
      if (is_input) {
        offset += axis.in_offset(index - job_.anchor[slot]);
      } else {
        offset += index < axis.out.end ? axis.out_offset(index) : missing;
      }
    }
    offsets()[i] = offset;
    places()[i] = place;
    return !is_missing(offset);
  }

  const TiledJob& job_;
  const RankTile& tile_;
  /// Of the first output.
  std::int64_t x_;
  std::byte* out_;
  unsigned out_columns_;
  bool has_all_rows_;
};

template <class... Parameters>
void launch_tiles(void (*kernel)(TiledJob, Parameters...), const TiledJob& job, int threads, Stream stream,
                  const std::type_identity_t<Parameters>&... arguments) {
  resident_blocks(reinterpret_cast<const void*>(kernel), threads, job.tile.shared_bytes);
  launch(kernel, {job.blocks, threads, job.tile.shared_bytes, stream}, job, arguments...);
}

}  // namespace tamis::cuda
