// What the parts of tensor_plane_filter.cu share.
#pragma once

#include "cuda/filter/tensor_pass.cuh"

namespace tamis::cuda::tensor::plane {

inline constexpr int longest_band = 2 * side;
inline constexpr int warps = 4;
inline constexpr int threads = warps * warp_size;

struct TensorPlaneWork {
  Batch batch;
  RowTiles tiles;
  tensor::Axis y;
  tensor::Axis x;
  float value;
  int chunk;
  unsigned chunks;
};

}  // namespace tamis::cuda::tensor::plane
