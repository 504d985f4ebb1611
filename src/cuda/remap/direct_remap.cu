// Each thread reads the taps of its outputs where they lie, and a block's tile is compact, so that they come from the
// first cache. Away from the ends of the window a tap is a fixed step from the first.
#include "cuda/remap/places.cuh"
#include "cuda/remap/tuning.hpp"

namespace tamis::cuda {

namespace {

/// Out of line, since with mirrors and periods it is long.
__device__ __noinline__ std::int64_t offset_beyond(const AxisMap& map, std::int64_t index) {
  return map.in_offset(index);
}

__device__ __forceinline__ std::int64_t tap_offset(const AxisMap& map, std::int64_t index) {
  return map.in.first.contains(index) ? (index - map.in.first.begin) * map.in_stride : offset_beyond(map, index);
}

template <class Work, int taps, bool is_deep>
__device__ __noinline__ Work blend_anywhere(const RemapJob& job, const std::byte* in, double z, double y, double x) {
  const InSpace<double> position{z, y, x};
  InSpace<Work> fractions;
  std::int64_t offsets[3][taps];
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const double whole = floor(position[a]);
    fractions[a] = static_cast<Work>(position[a] - whole);
    const std::int64_t first = static_cast<std::int64_t>(whole) - job.axes[a].before();
#pragma unroll
    for (int k = 0; k < (a > 0 || is_deep ? taps : 1); ++k) {
      offsets[a][k] = tap_offset(job.maps[a], first + (job.axes[a].taps > 1 ? k : 0));
    }
  }
  Work result;
  with_type<Work>(job.batch.in_type, [&](auto type) {
    result = blend<taps, is_deep>(tap_weights_of<Work>(job), fractions, [&](int i, int j, int k) {
      const std::int64_t offset = offsets[0][i] + offsets[1][j] + offsets[2][k];
      return is_missing(offset) ? static_cast<Work>(job.value) : load_as<Work, decltype(type)>(in + offset);
    });
  });
  return result;
}

template <int taps, bool is_deep>
__device__ __forceinline__ float blend_inside(const RemapJob& job, const std::byte* in,
                                              const InSpace<double>& position) {
  InSpace<float> fractions;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const double whole = floor(position[a]);
    fractions[a] = static_cast<float>(position[a] - whole);
    in += static_cast<unsigned>(whole - job.origins[a]) * job.maps[a].in_stride;
  }
  float result;
  with_type<float>(job.batch.in_type, [&](auto type) {
    result = blend<taps, is_deep>(job.narrow_weights, fractions, [&](int i, int j, int k) {
      return load_as<float, decltype(type)>(in + i * job.tap_steps[0] + j * job.tap_steps[1] + k * job.tap_steps[2]);
    });
  });
  return result;
}

template <class Work, int taps, bool is_deep>
__device__ __forceinline__ Work value_at(const RemapJob& job, const std::byte* in, const InSpace<double>& p) {
  const auto is_inside = [&](int a) { return p[a] >= job.interiors[a].low && p[a] < job.interiors[a].high; };
  Work result;
  if (std::is_same_v<Work, float> && is_inside(0) && is_inside(1) && is_inside(2)) {
    result = blend_inside<taps, is_deep>(job, in, p);
  } else if (has_place(job, p)) {
    result = blend_anywhere<Work, taps, is_deep>(job, in, p[0], p[1], p[2]);
  } else {
    return static_cast<Work>(job.value);
  }
  return isfinite(result) ? result : weigh_at<Work>(job, in, p[0], p[1], p[2]);
}

__device__ __forceinline__ void copy_nearest(const RemapJob& job, const std::byte* in, const InSpace<double>& position,
                                             std::byte* out) {
  std::int64_t offset = missing;
  if (has_place(job, position)) {
    offset = 0;
#pragma unroll
    for (int a = 0; a < 3; ++a) offset += tap_offset(job.maps[a], static_cast<std::int64_t>(floor(position[a])));
  }
  with_bits(job.batch.in_type, [&](auto word) {
    using Bits = decltype(word);
    *reinterpret_cast<Bits*>(out) =
        is_missing(offset) ? static_cast<Bits>(job.value_bits) : *reinterpret_cast<const Bits*>(in + offset);
  });
}

template <class Work, int taps, bool is_deep>
__global__ void __launch_bounds__(1 << tuning::remap_thread_bits, taps < 4 ? 4 : 2)
    direct_remap_kernel(const __grid_constant__ RemapJob job) {
  // Short blends are unrolled, so that all of the field is on its way before the first waits for it.
  constexpr int together = taps <= 2 && std::is_same_v<Work, float> ? tuning::remap_rows : 1;
  const RemapThread thread(job);
  RemapWalk walk(job, thread);
  const int row_step = 1 << job.block.bits[1];
#pragma unroll 1
  for (int done = 0; done < thread.rows; done += together) {
    Work moves[together][3];
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      const auto& [data, strides] = job.field[a];
      if (data == nullptr) continue;
      const std::byte* const first = data + thread.first[0] * strides[0] +
                                     (thread.first[1] + done * row_step) * strides[1] + thread.first[2] * strides[2];
#pragma unroll
      for (int r = 0; r < together; ++r) {
        const std::byte* const at = first + r * row_step * strides[1];
        const bool is_wide = std::is_same_v<Work, double> && job.is_field_wide;
        moves[r][a] = done + r >= thread.rows ? 0 : is_wide ? load_as<Work, double>(at) : load_as<Work, float>(at);
      }
    }
#pragma unroll
    for (int r = 0; r < together; ++r) {
      if (done + r >= thread.rows) return;
      InSpace<double> position = walk.next();
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        if (job.field[a].data != nullptr) position[a] += moves[r][a];
      }
      std::byte* const out = thread.out + (done + r) * row_step * job.maps[1].out_stride;
      if constexpr (taps == 1) {
        copy_nearest(job, thread.in, position, out);
      } else {
        store(out, job.batch.out_type, value_at<Work, taps, is_deep>(job, thread.in, position));
      }
    }
  }
}

template <class Work>
auto direct_kernel_for(int taps, bool is_deep) {
  if (taps == 1) return direct_remap_kernel<Work, 1, false>;
  if (taps == 2) return is_deep ? direct_remap_kernel<Work, 2, true> : direct_remap_kernel<Work, 2, false>;
  return is_deep ? direct_remap_kernel<Work, 4, true> : direct_remap_kernel<Work, 4, false>;
}

}  // namespace

void launch_direct_remap(const RemapJob& job, int taps, bool is_wide, Stream stream) {
  const bool is_deep = job.axes[0].taps > 1;
  launch(is_wide ? direct_kernel_for<double>(taps, is_deep) : direct_kernel_for<float>(taps, is_deep),
         {job.blocks, job.block.threads(), 0, stream}, job);
}

}  // namespace tamis::cuda
