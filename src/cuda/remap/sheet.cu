// A warp makes part of a row of a deskewed light sheet, as a weighted sum of up to four rows of the input. The warps of
// a block take neighbouring rows, which share most of those.
#include "cuda/remap/places.cuh"
#include "cuda/remap/tuning.hpp"

namespace tamis::cuda {

namespace {

constexpr int sheet_taps_count = 4;
constexpr int sheet_quad = 4;

template <class T>
struct alignas(sheet_quad * sizeof(T)) SheetQuad {
  T samples[sheet_quad];
};

template <class Work>
struct SheetRow {
  /// Null for a row that adds nothing but its share of `constant`.
  const std::byte* rows[sheet_taps_count];
  Work weights[sheet_taps_count];
  Work constant;
  std::byte* out;
  int width;
};

/// For dense rows that are aligned to quads. It gives the number of samples that it has made.
template <class T>
__device__ __forceinline__ int weigh_quads(const SheetRow<float>& row, DType out_type) {
  // All the loads of so many quads are on their way at once.
  constexpr int together = 2;
  const int quads = row.width / sheet_quad;
#pragma unroll 1
  for (int first = threadIdx.x % warp_size; first < quads; first += together * warp_size) {
    SheetQuad<T> loaded[together][sheet_taps_count]{};
#pragma unroll
    for (int q = 0; q < together; ++q) {
#pragma unroll
      for (int k = 0; k < sheet_taps_count; ++k) {
        const int quad = first + q * warp_size;
        if (row.rows[k] != nullptr && quad < quads)
          loaded[q][k] = reinterpret_cast<const SheetQuad<T>*>(row.rows[k])[quad];
      }
    }
#pragma unroll
    for (int q = 0; q < together; ++q) {
      if (first + q * warp_size >= quads) break;
      float sums[sheet_quad];
#pragma unroll
      for (int i = 0; i < sheet_quad; ++i) {
        sums[i] = row.constant;
#pragma unroll
        for (int k = 0; k < sheet_taps_count; ++k) {
          sums[i] = fma(row.weights[k], to_work<float>(loaded[q][k].samples[i]), sums[i]);
        }
      }
      with_type<float>(out_type, [&](auto type) {
        SheetQuad<decltype(type)> stored;
#pragma unroll
        for (int i = 0; i < sheet_quad; ++i) stored.samples[i] = from_work<decltype(type)>(sums[i]);
        reinterpret_cast<decltype(stored)*>(row.out)[first + q * warp_size] = stored;
      });
    }
  }
  return quads * sheet_quad;
}

__device__ __forceinline__ bool has_quads(const RemapJob& job, const SheetRow<float>& row) {
  const std::int64_t in_bytes = size_of(job.batch.in_type);
  const std::int64_t out_bytes = size_of(job.batch.out_type);
  std::uintptr_t addresses = 0;
#pragma unroll
  for (const std::byte* const each : row.rows) addresses |= reinterpret_cast<std::uintptr_t>(each);
  return job.maps[2].in_stride == in_bytes && job.maps[2].out_stride == out_bytes &&
         (addresses & (sheet_quad * in_bytes - 1)) == 0 &&
         (reinterpret_cast<std::uintptr_t>(row.out) & (sheet_quad * out_bytes - 1)) == 0;
}

template <class Work>
__global__ void __launch_bounds__(tuning::sheet_threads, 4)
    sheet_kernel(const __grid_constant__ RemapJob job, double slide, bool is_nearest, unsigned row_blocks,
                 unsigned parts) {
  const auto& [planes, rows, columns] = job.maps;
  unsigned rest = blockIdx.x;
  const auto digit = [&](unsigned base) {
    const unsigned all = rest;
    rest = all / base;
    return std::int64_t{all - rest * base};
  };
  const std::int64_t y = digit(row_blocks) * (tuning::sheet_threads / warp_size) + threadIdx.x / warp_size;
  const std::int64_t z = digit(static_cast<unsigned>(planes.out.size()));
  const std::int64_t x = digit(parts) * tuning::sheet_width;
  if (y >= rows.out.size()) return;
  const Offsets item = job.batch.offsets(rest);
  const std::byte* const in = job.batch.in + item.in + columns.in.local(columns.out.begin + x) * columns.in_stride;

  SheetRow<Work> row{};
  row.out = job.batch.out + item.out + z * planes.out_stride + y * rows.out_stride + x * columns.out_stride;
  row.width =
      static_cast<int>(columns.out.size() - x < tuning::sheet_width ? columns.out.size() - x : tuning::sheet_width);
  const auto taps =
      sheet_taps(job.axes[0].row, job.axes[1].row, slide, is_nearest, planes.out.begin + z, rows.out.begin + y);
  bool has_rows = false;
#pragma unroll
  for (int k = 0; k < sheet_taps_count; ++k) {
    if (taps[k].weight == 0) continue;
    const std::int64_t offset = planes.in_offset(taps[k].plane) + rows.in_offset(taps[k].row);
    if (is_missing(offset)) {
      row.constant += static_cast<Work>(taps[k].weight * job.value);
      continue;
    }
    row.rows[k] = in + offset;
    row.weights[k] = static_cast<Work>(taps[k].weight);
    has_rows = true;
  }
  if (!has_rows) row.constant = static_cast<Work>(job.value);

  const int lane = threadIdx.x % warp_size;
  if (is_nearest) {
    return with_bits(job.batch.in_type, [&](auto word) {
      using Bits = decltype(word);
      for (int i = lane; i < row.width; i += warp_size) {
        *reinterpret_cast<Bits*>(row.out + i * columns.out_stride) =
            has_rows ? *reinterpret_cast<const Bits*>(row.rows[0] + i * columns.in_stride)
                     : static_cast<Bits>(job.value_bits);
      }
    });
  }
  with_type<Work>(job.batch.in_type, [&](auto type) {
    int done = 0;
    if constexpr (std::is_same_v<Work, float>) {
      if (has_quads(job, row)) done = weigh_quads<decltype(type)>(row, job.batch.out_type);
    }
#pragma unroll 1
    for (int i = done + lane; i < row.width; i += warp_size) {
      Work sum = row.constant;
#pragma unroll
      for (int k = 0; k < sheet_taps_count; ++k) {
        const Work sample =
            row.rows[k] != nullptr ? load_as<Work, decltype(type)>(row.rows[k] + i * columns.in_stride) : 0;
        sum = fma(row.weights[k], sample, sum);
      }
      store(row.out + i * columns.out_stride, job.batch.out_type, sum);
    }
  });
}

}  // namespace

void launch_sheet(const RemapJob& job, double slide, bool is_nearest, bool is_wide, Stream stream) {
  const std::int64_t row_blocks = ceil_div(job.maps[1].out.size(), tuning::sheet_threads / warp_size);
  const std::int64_t parts = ceil_div(job.maps[2].out.size(), tuning::sheet_width);
  const std::int64_t blocks = row_blocks * job.maps[0].out.size() * parts * job.batch.size;
  launch(is_wide ? sheet_kernel<double> : sheet_kernel<float>, {blocks, tuning::sheet_threads, 0, stream}, job, slide,
         is_nearest, static_cast<unsigned>(row_blocks), static_cast<unsigned>(parts));
}

}  // namespace tamis::cuda
