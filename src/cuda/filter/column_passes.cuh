// The y pass of a thread that marches down a column, whose next band of inputs lies in shared memory.
#pragma once

#include "cuda/device/marching.cuh"

namespace tamis::cuda {

/// With the window in registers. The last `certain` taps are present.
template <int taps, int certain, int band, int pitch>
class WindowPass {
 public:
  /// Takes a band, and calls `store(sums, first_row)` for the outputs, if it completes any.
  template <class Store>
  __device__ __forceinline__ void add(const float* inputs, const Taps& filter, bool has_outputs, const Store& store) {
#pragma unroll
    for (int i = 0; i < taps - 1 + band; ++i)
      window_[i] = i < taps - 1 ? window_[i + band] : inputs[(i - (taps - 1)) * pitch];
    if (!has_outputs) return;
    float sums[band] = {};
    convolve<taps, certain>(window_, filter, sums);
    store(sums, 0);
  }

 private:
  float window_[taps - 1 + band] = {};
};

/// The same with a sum for each output under way. A longer window would be costly to move, and the code for a whole
/// band would outgrow the cache. Only the first taps, which the filter may lack, have a window.
template <int taps, int certain, int band, int pitch>
class RunningPass {
 public:
  template <class Store>
  __device__ __forceinline__ void add(const float* inputs, const Taps& filter, bool has_outputs, const Store& store) {
#pragma unroll 1
    for (int first = 0; first < band; first += rows) {
#pragma unroll
      for (int i = 0; i < head - 1 + rows; ++i)
        window_[i] = i < head - 1 ? window_[i + rows] : inputs[(first + i - (head - 1)) * pitch];
      float sums[rows] = {};
      convolve<head, 1>(window_, filter, sums);
#pragma unroll
      for (int i = 0; i < rows; ++i) {
#pragma unroll
        for (int k = taps - 1; k >= head; --k) open_[k] = fmaf(filter.weights[k], window_[head - 1 + i], open_[k - 1]);
        open_[head - 1] = sums[i];
        sums[i] = open_[taps - 1];
      }
      if (has_outputs) store(sums, first);
    }
  }

 private:
  static constexpr int rows = band / 2;
  static constexpr int head = taps - certain + 1;

  float window_[head - 1 + rows] = {};
  /// Entry k has met taps 0 to k.
  float open_[taps] = {};
};

}  // namespace tamis::cuda
