// Results that leave shared memory as vectors, wherever their rows start.
//
// A warp stores whole rows of a tile. Were it to store its own columns, it would share a sector of 32 bytes with each
// neighbour, and an H100 takes up to a third longer over such stores.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"

namespace tamis::cuda {

/// A thread's part in storing bands of `rows` by at most `threads` samples, one band below the other.
template <class T, int threads, int rows>
class DenseRows {
  /// After as many rows, their starts in a vector repeat.
  static constexpr int lanes = Vector<T>::width;
  static constexpr int threads_in_row = threads / lanes;
  static_assert(rows % lanes == 0 && threads_in_row >= 2 * lanes);

 public:
  /// A row starts as far into a vector here as it does in the output.
  struct Band {
    alignas(16) T samples[rows][threads + lanes];
  };

  __device__ DenseRows(std::byte* corner, const AxisMap& y, int width)
      : y_(y), corner_bits_(static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(corner))) {
    const int me = threadIdx.x % threads_in_row;
    const int start = start_of(own_row());
    const int stop = start + width;
    out_ = corner + own_row() * y.out_stride - start * sizeof(T);
    vector_ = round_up(start, lanes) + me * lanes;
    if (vector_ + lanes > stop) vector_ = -1;
    sample_ = (me < lanes ? 0 : stop / lanes * lanes) + me % lanes;
    if (me >= 2 * lanes || (me < lanes && start == 0) || sample_ < start || sample_ >= stop) sample_ = -1;
  }

  /// Where a row of a band goes.
  [[nodiscard]] __device__ __forceinline__ T* place(Band& band, int row) const {
    return &band.samples[row][start_of(row % lanes)];
  }

  /// Stores the next band's rows from `first` to before `end`, once the block has synchronised.
  __device__ __forceinline__ void store(const Band& band, int first, int end) {
#pragma unroll
    for (int down = 0; down < rows; down += lanes, out_ += lanes * y_.out_stride) {
      const T* const from = band.samples[own_row() + down];
      T* const to = reinterpret_cast<T*>(out_);
      const bool is_wanted = first <= own_row() + down && own_row() + down < end;
      if (is_wanted && vector_ >= 0)
        *reinterpret_cast<uint4*>(to + vector_) = *reinterpret_cast<const uint4*>(from + vector_);
      if (is_wanted && sample_ >= 0) to[sample_] = from[sample_];
    }
  }

 private:
  static __device__ int own_row() { return threadIdx.x / threads_in_row; }

  [[nodiscard]] __device__ __forceinline__ int start_of(int row) const {
    return (corner_bits_ + row * static_cast<unsigned>(y_.out_stride)) / sizeof(T) % lanes;
  }

  const AxisMap& y_;
  unsigned corner_bits_;
  std::byte* out_;
  /// The thread's vector in each of its rows, and its sample of their two ends; or -1.
  int vector_;
  int sample_;
};

}  // namespace tamis::cuda
