// A block copies the box of inputs under its tile to shared memory, as floats and with the border applied. There the
// 64 taps of an output cost the same in whatever direction the map leads.
#include <cuda_pipeline_primitives.h>

#include "cuda/remap/places.cuh"
#include "cuda/remap/tuning.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

/// A warp takes a row, and each lane every 32nd sample of it, and goes on along z. `offsets` are those along z, then y,
/// then x. `is_even` if those along z are all one stride apart.
__device__ __forceinline__ void stage_box(const RemapJob& job, const StagedBox& box, const InSpace<int>& extents,
                                          const std::int64_t* offsets, bool is_even, const std::byte* in,
                                          float* samples) {
  const int warps = static_cast<int>(blockDim.x) / warp_size;
  const std::int64_t* const rows = offsets + extents[0];
  const std::int64_t* const columns = rows + extents[1];
  with_type<float>(job.batch.in_type, [&](auto type) {
    const auto copy = [](float* to, const std::byte* from) {
      if constexpr (std::is_same_v<decltype(type), float>) {
        __pipeline_memcpy_async(to, from, sizeof(float));
      } else {
        *to = load_as<float, decltype(type)>(from);
      }
    };
#pragma unroll 1
    for (int x = threadIdx.x % warp_size; x < extents[2]; x += warp_size) {
#pragma unroll 1
      for (int y = threadIdx.x / warp_size; y < extents[1]; y += warps) {
        const std::int64_t base = columns[x] + rows[y];
        float* to = samples + y * box.pitch + x;
        if (is_even && !is_missing(base)) {
          const std::byte* from = in + (base + offsets[0]);
#pragma unroll 4
          for (int z = 0; z < extents[0]; ++z, from += job.maps[0].in_stride, to += box.plane) copy(to, from);
          continue;
        }
#pragma unroll 2
        for (int z = 0; z < extents[0]; ++z, to += box.plane) {
          const std::int64_t offset = base + offsets[z];
          if (is_missing(offset)) {
            *to = static_cast<float>(job.value);
          } else {
            copy(to, in + offset);
          }
        }
      }
    }
  });
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// For the outputs whose blends are not finite. It works out the thread's place afresh, so that the loop before the
/// call need keep nothing for it.
__device__ __noinline__ void weigh_the_rest(const RemapJob& job, unsigned steps) {
  const RemapTile tile(job);
  const RemapWalk walk(job, tile, threadIdx.x);
  const InSpace<std::int64_t> strides{job.maps[0].out_stride, job.maps[1].out_stride, job.maps[2].out_stride};
#pragma unroll 1
  for (; steps != 0; steps &= steps - 1) {
    const int y = walk.index(first_step(steps));
    const InSpace<double> position = walk.position<true>(y);
    store(tile.out + (walk.offset(strides) + y * strides[1]), job.batch.out_type,
          weigh_at<float>(job, tile.in, position[0], position[1], position[2]));
  }
}

__global__ void __launch_bounds__(1 << tuning::remap_thread_bits, 4)
    staged_remap_kernel(const __grid_constant__ RemapJob job, const StagedBox box) {
  const RemapTile tile(job);
  InSpace<Interval> outputs;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const std::int64_t begin = job.maps[a].out.begin + tile.corner[a];
    outputs[a] = {begin, begin + tile.extents[a]};
  }
  auto* const offsets = shared_memory<std::int64_t>();
  auto* const samples = reinterpret_cast<float*>(offsets + box.table_size());
  InSpace<int> extents;
  InSpace<double> biases;
  bool is_even = false;
  int listed = 0;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const Interval side = job.axes[a].indices(MapRow{job.axes[a].row.slopes, tile.offsets[a]}.over(outputs));
    extents[a] = static_cast<int>(side.size());
    biases[a] = fixed_span - static_cast<double>(side.begin + job.axes[a].before());
    const Interval held = job.maps[a].in.first;
    if (a == 0) is_even = held.begin <= side.begin && side.end <= held.end;
#pragma unroll 1
    for (int i = threadIdx.x; i < extents[a]; i += blockDim.x)
      offsets[listed + i] = job.maps[a].in_offset(side.begin + i);
    listed += extents[a];
  }
  __syncthreads();
  if (extents[0] > 0) stage_box(job, box, extents, offsets, is_even, tile.in, samples);
  __syncthreads();

  const int y_step = job.axes[1].taps > 1 ? box.pitch : 0;
  const bool blends_x = job.axes[2].taps > 1;
  const RemapWalk walk(job, tile, threadIdx.x);
  const InSpace<std::int64_t> strides{job.maps[0].out_stride, job.maps[1].out_stride, job.maps[2].out_stride};
  std::byte* out = tile.out + (walk.offset(strides) + walk.index(0) * strides[1]);
  const int count = min(walk.end - walk.index(0), 1 << job.block.walk_bits);
  unsigned left = 0;
#pragma unroll 1
  for (int step = 0; step < count; ++step, out += strides[1]) {
    const InSpace<double> position = walk.position<true>(walk.index(0) + step);
    auto result = static_cast<float>(job.value);
    if (has_place(job, position)) {
      InSpace<float> fractions{};
      const float* first = samples;
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        const FixedPosition<float> fixed(position[a], biases[a]);
        fractions[a] = fixed.fraction;
        first += fixed.whole * (a == 0 ? box.plane : a == 1 ? box.pitch : 1);
      }
      const auto blend_with = [&](int x_step) {
        return blend<4, true>(job.narrow_weights, fractions,
                              [&](int z, int y, int x) { return first[z * box.plane + y * y_step + x * x_step]; });
      };
      // With a step that is known here, the taps of a row share their address.
      result = blends_x ? blend_with(1) : blend_with(0);
      left |= isfinite(result) ? 0 : 1U << step;
    }
    store(out, job.batch.out_type, result);
  }
  if (left != 0) weigh_the_rest(job, left);
}

}  // namespace

void launch_staged_remap(const RemapJob& job, const StagedBox& box, Stream stream) {
  resident_blocks(reinterpret_cast<const void*>(staged_remap_kernel), job.block.threads(), box.bytes());
  launch(staged_remap_kernel, {job.blocks, job.block.threads(), box.bytes(), stream}, job, box);
}

}  // namespace tamis::cuda
