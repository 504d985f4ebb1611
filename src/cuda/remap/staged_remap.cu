// A block copies the box of inputs under its tile to shared memory, as floats and with the border applied. There the
// many taps of an output cost the same in whatever direction the map leads.
#include <cuda_pipeline_primitives.h>

#include "cuda/remap/places.cuh"
#include "cuda/remap/tuning.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

/// A warp takes a row, and each lane every 32nd sample of it, and goes on along z, or in a plane along y. `offsets` are
/// those along z, then y, then x. `is_even` if those of the axis that it goes along are all one stride apart.
template <bool is_deep>
__device__ __forceinline__ void stage_box(const RemapJob& job, const StagedBox& box, const InSpace<int>& extents,
                                          const std::int64_t* offsets, bool is_even, const std::byte* in,
                                          float* samples) {
  const int warps = static_cast<int>(blockDim.x) / warp_size;
  const int warp = static_cast<int>(threadIdx.x) / warp_size;
  const std::int64_t* const rows = offsets + extents[0];
  const std::int64_t* const columns = rows + extents[1];
  const std::int64_t* const line = is_deep ? offsets : rows;
  const int length = extents[is_deep ? 0 : 1];
  const int first = is_deep ? 0 : warp;
  const int step = is_deep ? 1 : warps;
  const int to_step = is_deep ? box.plane : warps * box.pitch;
  const std::int64_t from_step = step * job.maps[is_deep ? 0 : 1].in_stride;
  if (first >= length) return;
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
      for (int y = warp; y < extents[1]; y += is_deep ? warps : extents[1]) {
        const std::int64_t base = columns[x] + (is_deep ? rows[y] : offsets[0]);
        float* to = samples + y * box.pitch + x;
        if (is_even && !is_missing(base)) {
          const std::byte* from = in + (base + line[first]);
#pragma unroll 4
          for (int i = first; i < length; i += step, from += from_step, to += to_step) copy(to, from);
          continue;
        }
#pragma unroll 2
        for (int i = first; i < length; i += step, to += to_step) {
          const std::int64_t offset = base + line[i];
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

template <int taps, bool is_deep>
__global__ void __launch_bounds__(is_deep ? 512 : 256, is_deep ? 2 : 4)
    staged_remap_kernel(const __grid_constant__ RemapJob job, const StagedBox box) {
  const RemapThread thread(job);
  if (thread.corner[0] >= job.maps[0].out.size()) return;
  InSpace<Interval> tile;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const Interval all = job.maps[a].out;
    const std::int64_t begin = all.begin + thread.corner[a];
    tile[a] = {begin, begin + job.block.tile(a) < all.end ? begin + job.block.tile(a) : all.end};
  }
  auto* const offsets = shared_memory<std::int64_t>();
  auto* const samples = reinterpret_cast<float*>(offsets + box.table_size());
  InSpace<int> extents;
  InSpace<double> biases;
  bool is_even = false;
  int listed = 0;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const Interval side = job.axes[a].indices(job.axes[a].row.over(tile));
    extents[a] = static_cast<int>(side.size());
    biases[a] = fixed_span - static_cast<double>(side.begin + job.axes[a].before());
    const Interval held = job.maps[a].in.first;
    if (a == (is_deep ? 0 : 1)) is_even = held.begin <= side.begin && side.end <= held.end;
#pragma unroll 1
    for (int i = threadIdx.x; i < extents[a]; i += blockDim.x)
      offsets[listed + i] = job.maps[a].in_offset(side.begin + i);
    listed += extents[a];
  }
  __syncthreads();
  if (extents[0] > 0) stage_box<is_deep>(job, box, extents, offsets, is_even, thread.in, samples);
  __syncthreads();

  const int y_step = job.axes[1].taps > 1 ? box.pitch : 0;
  const bool blends_x = job.axes[2].taps > 1;
  const RemapWalk walk(job, thread);
  std::byte* out = thread.out;
#pragma unroll 1
  for (int r = 0; r < thread.rows; ++r, out += job.maps[1].out_stride * (1 << job.block.bits[1])) {
    const InSpace<double> position = walk.at(r);
    auto result = static_cast<float>(job.value);
    const bool is_placed = is_deep ? job.axes[0].has(position[0]) : extents[0] > 0;
    if (is_placed && job.axes[1].has(position[1]) && job.axes[2].has(position[2])) {
      InSpace<float> fractions{};
      const float* first = samples;
#pragma unroll
      for (int a = is_deep ? 0 : 1; a < 3; ++a) {
        const FixedPosition fixed(position[a], biases[a]);
        fractions[a] = fixed.fraction;
        first += fixed.whole * (a == 0 ? box.plane : a == 1 ? box.pitch : 1);
      }
      const auto blend_with = [&](int x_step) {
        return blend<taps, is_deep>(job.narrow_weights, fractions, [&](int z, int y, int x) {
          return first[z * box.plane + y * y_step + x * x_step];
        });
      };
      // With a step that is known here, the taps of a row share their address.
      result = blends_x ? blend_with(1) : blend_with(0);
      if (!isfinite(result)) result = weigh_at<float>(job, thread.in, position[0], position[1], position[2]);
    }
    store(out, job.batch.out_type, result);
  }
}

}  // namespace

void launch_staged_remap(const RemapJob& job, const StagedBox& box, int taps, Stream stream) {
  const auto kernel = job.axes[0].taps > 1 ? staged_remap_kernel<4, true>
                      : taps == 4          ? staged_remap_kernel<4, false>
                                           : staged_remap_kernel<2, false>;
  resident_blocks(reinterpret_cast<const void*>(kernel), job.block.threads(), box.bytes());
  launch(kernel, {job.blocks, job.block.threads(), box.bytes(), stream}, job, box);
}

}  // namespace tamis::cuda
