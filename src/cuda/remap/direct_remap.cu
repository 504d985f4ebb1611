// Each thread reads the taps of its outputs where they lie, and a block's tile is compact, so that they come from the
// first cache. Away from the ends of the window a tap is a fixed step from the first, and several outputs are under way
// at once. The others are made one by one.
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
    fractions[a] = std::is_same_v<Work, float> ? FixedPosition(position[a], fixed_span - whole).fraction
                                               : static_cast<Work>(position[a] - whole);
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
  return isfinite(result) ? result : weigh_at<Work>(job, in, z, y, x);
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

/// The field's sample for a thread's row with that number.
__device__ __forceinline__ const std::byte* move_of(const RemapJob& job, const RemapThread& thread, int a, int row) {
  const auto& [data, strides] = job.field[a];
  return data + (thread.first[0] * strides[0] + thread.first[1] * strides[1] + thread.first[2] * strides[2]) +
         (row << job.block.bits[1]) * strides[1];
}

template <class Work, int taps, bool is_deep, bool has_field>
__device__ __forceinline__ void remap_anywhere(const RemapJob& job, const RemapThread& thread, const RemapWalk& walk,
                                               int row) {
  InSpace<double> position = walk.at(row);
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    if (!has_field || job.field[a].data == nullptr) continue;
    const std::byte* const move = move_of(job, thread, a, row);
    const bool is_wide = std::is_same_v<Work, double> && job.is_field_wide;
    position[a] += is_wide ? load_as<double, double>(move) : load_as<double, float>(move);
  }
  std::byte* const out = thread.out + (row << job.block.bits[1]) * job.maps[1].out_stride;
  if constexpr (taps == 1) {
    copy_nearest(job, thread.in, position, out);
  } else {
    auto result = static_cast<Work>(job.value);
    if (has_place(job, position)) {
      result = blend_anywhere<Work, taps, is_deep>(job, thread.in, position[0], position[1], position[2]);
    }
    store(out, job.batch.out_type, result);
  }
}

/// Makes those of `n` rows that lie in the interior and are finite, and gives a bit for each of the others.
template <int n, int taps, bool is_deep, bool has_field>
__device__ __forceinline__ unsigned remap_interior(const RemapJob& job, const RemapThread& thread,
                                                   const RemapWalk& walk, int first_row) {
  const int count = min(n, thread.rows - first_row);
  float moves[3][n]{};
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    if (!has_field || job.field[a].data == nullptr) continue;
    const std::byte* move = move_of(job, thread, a, first_row);
#pragma unroll
    for (int r = 0; r < n; ++r, move += job.field[a].strides_bytes[1] * (1 << job.block.bits[1])) {
      if (r < count) moves[a][r] = load_as<float, float>(move);
    }
  }
  const auto& [z, y, x] = job.interiors;
  const std::byte* const origin = thread.in + (z.offset + y.offset + x.offset);
  const std::byte* firsts[n];
  InSpace<float> fractions[n];
  unsigned left = 0;
#pragma unroll
  for (int r = 0; r < n; ++r) {
    const InSpace<double> position = walk.at(first_row, r);
    bool is_inside = true;
    firsts[r] = origin;
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      const FixedPosition fixed(has_field ? position[a] + moves[a][r] : position[a], job.interiors[a].bias);
      is_inside &= fixed.whole < job.interiors[a].length;
      fractions[r][a] = fixed.fraction;
      firsts[r] += std::int64_t{static_cast<int>(fixed.whole)} * job.interiors[a].stride_bytes;
    }
    // If any row is inside, the origin has its taps too, and stands in for those that are not.
    if (!is_inside) {
      firsts[r] = origin;
      left |= 1U << r;
    }
  }
  const unsigned all = (1U << count) - 1;
  if ((left & all) == all) return all;
  float results[n];
  with_type<float>(job.batch.in_type, [&](auto type) {
#pragma unroll
    for (int r = 0; r < n; ++r) {
      results[r] = blend<taps, is_deep>(job.narrow_weights, fractions[r], [&](int i, int j, int k) {
        const auto& steps = job.interiors;
        return load_as<float, decltype(type)>(
            firsts[r] + (std::int64_t{i * steps[0].tap_bytes} + j * steps[1].tap_bytes + k * steps[2].tap_bytes));
      });
    }
  });
#pragma unroll
  for (int r = 0; r < n; ++r) left |= isfinite(results[r]) ? 0 : 1U << r;
  const std::int64_t row_stride = job.maps[1].out_stride * (1 << job.block.bits[1]);
  store_line(thread.out + first_row * row_stride, row_stride, job.batch.out_type, results, count);
  return left & all;
}

template <class Work, int taps, bool is_deep, bool has_field>
__global__ void __launch_bounds__(1 << tuning::remap_thread_bits, taps == 4 ? 2
                                                                  : is_deep ? 3
                                                                            : 4)
    direct_remap_kernel(const __grid_constant__ RemapJob job) {
  const RemapThread thread(job);
  const RemapWalk walk(job, thread);
  unsigned left = (1U << thread.rows) - 1;
  if constexpr (std::is_same_v<Work, float> && taps > 1) {
    constexpr int together = taps == 2 ? tuning::remap_rows_together : 1;
    left = 0;
#pragma unroll 1
    for (int row = 0; row < thread.rows; row += together) {
      left |= remap_interior<together, taps, is_deep, has_field>(job, thread, walk, row) << row;
    }
  }
#pragma unroll 1
  for (; left != 0; left &= left - 1) {
    remap_anywhere<Work, taps, is_deep, has_field>(job, thread, walk, __ffs(static_cast<int>(left)) - 1);
  }
}

/// Only short blends in float32 gain from an instance that looks for no field.
template <class Work>
auto direct_kernel_for(int taps, bool is_deep, bool has_field) {
  if (taps == 1) return direct_remap_kernel<double, 1, false, true>;
  if (taps == 4) return is_deep ? direct_remap_kernel<Work, 4, true, true> : direct_remap_kernel<Work, 4, false, true>;
  if (std::is_same_v<Work, float> && !has_field) {
    return is_deep ? direct_remap_kernel<float, 2, true, false> : direct_remap_kernel<float, 2, false, false>;
  }
  return is_deep ? direct_remap_kernel<Work, 2, true, true> : direct_remap_kernel<Work, 2, false, true>;
}

}  // namespace

void launch_direct_remap(const RemapJob& job, int taps, bool is_wide, Stream stream) {
  const auto kernel_for = is_wide ? direct_kernel_for<double> : direct_kernel_for<float>;
  launch(kernel_for(taps, job.axes[0].taps > 1, job.field[2].data != nullptr),
         {job.blocks, job.block.threads(), 0, stream}, job);
}

}  // namespace tamis::cuda
