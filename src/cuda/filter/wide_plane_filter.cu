// Filters of a few dozen taps along one slow axis (called y here) and x, for one channel, in one trip through memory.
//
// Unlike plane_filter.cu it makes the x pass first. That costs one more trip through shared memory, but then no thread
// does arithmetic for the halo, and blocks can be small.
#include <utility>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

constexpr int threads = tuning::wide_plane_threads;
constexpr int band = tuning::plane_rows;

struct WidePlaneShared {
  RowTable<tuning::wide_plane_chunk + round_up(tuning::short_taps - 1, band)> rows;
  /// Rows lie 4 banks apart, so the vector accesses of eight rows do not collide.
  float staged[band][threads + round_up(tuning::short_taps - 1, warp_size) + 4];
  float after_x[band][threads + 4];
};

struct WidePlaneWork {
  Batch batch;
  RowTiles tiles;
  ShortAxis y;
  ShortAxis x;
  DType loaded_type;
  float value;
  int chunk;
  unsigned chunks;
};

/// So many rows of one column of the staged band, on their way from memory.
template <int rows>
struct ColumnPiece {
  __device__ __forceinline__ void start(const WidePlaneWork& work, const WidePlaneShared& shared, int row, int end) {
    // Otherwise the last ones would hold their registers during the x pass.
    if (!is_wanted || row >= end) return void(samples = {});
    samples.start({column.address}, shared.rows.offsets + row + first_row, work.batch.in_type);
  }

  __device__ __forceinline__ void stage(const WidePlaneWork& work, WidePlaneShared& shared, unsigned constant_rows) {
    if (!is_wanted) return;
    float values[rows];
    samples.take(values, work.loaded_type, column.constant_bits | constant_rows >> first_row, work.value);
#pragma unroll
    for (int i = 0; i < rows; ++i) shared.staged[first_row + i][pixel] = values[i];
  }

  Column column;
  int pixel;
  int first_row;
  bool is_wanted;
  Prefetch<rows> samples;
};

template <int taps>
__global__ void __launch_bounds__(threads, tuning::wide_plane_blocks(taps))
    wide_plane_kernel(const __grid_constant__ WidePlaneWork work) {
  auto& shared = *shared_memory<WidePlaneShared>();
  const auto [tile, chunk, item] = work.tiles.place(blockIdx.x, work.chunks);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t left = work.x.map.out.begin + std::int64_t{tile} * work.tiles.width;
  const std::int64_t top = work.y.map.out.begin + std::int64_t{chunk} * work.chunk;
  const int width = clipped(work.tiles.width, work.x.map, left);
  const int height = clipped(work.chunk, work.y.map, top);

  // Each thread stages one column, and a piece of one of those beyond.
  constexpr int halo = taps - 1;
  constexpr int halo_rows = band / (threads >= 4 * halo ? 4 : threads >= 2 * halo ? 2 : 1);
  const auto column_at = [&](int pixel) {
    const std::int64_t x = left - work.x.anchor + pixel;
    return Column(work.batch.in + offsets.in, work.x.reach(left, width).contains(x) ? work.x.map.in_offset(x) : 0);
  };
  const int pixel = threadIdx.x;
  const int far_pixel = threads + pixel % halo;
  const int far_row = pixel / halo * halo_rows;
  ColumnPiece<band> near{column_at(pixel), pixel, 0, pixel < width + halo};
  ColumnPiece<halo_rows> far{column_at(far_pixel), far_pixel, far_row, far_row < band && far_pixel < width + halo};

  constexpr int lead = round_up(halo, band);
  const int end = lead + round_up(height, band);
  shared.rows.fill(work.y.map, top - work.y.anchor + halo - lead, end, work.y.reach(top, height));
  __syncthreads();

  const auto fetch = [&](int row) {
    near.start(work, shared, row, end);
    if (near.is_wanted && row + band < end)
      prefetch(near.column.address + shared.rows.offsets[row + band + pixel % band]);
    far.start(work, shared, row, end);
  };
  std::byte* out = work.batch.out + offsets.out + work.x.map.out_offset(left + pixel) + work.y.map.out_offset(top);
  const int run_row = pixel % band;
  const int run_pixel = pixel / band * band;
  float window[halo + band] = {};
  fetch(0);
  for (int row = 0; row < end; row += band) {
    const unsigned constant_rows = shared.rows.constant_bits(row);
    near.stage(work, shared, constant_rows);
    far.stage(work, shared, constant_rows);
    __syncthreads();

    if (run_pixel < width) {
      float values[band + halo];
      float sums[band] = {};
      read_vectors(&shared.staged[run_row][run_pixel], values);
      convolve<taps, certain_taps(taps)>(values, work.x.terms[0], sums);
      write_vectors(sums, &shared.after_x[run_row][run_pixel]);
    }
    // Only now are there registers to load into.
    fetch(row + band);
    __syncthreads();

#pragma unroll
    for (int i = 0; i < halo + band; ++i) window[i] = i < halo ? window[i + band] : shared.after_x[i - halo][pixel];
    if (row < lead || pixel >= width) continue;
    float sums[band] = {};
    convolve<taps, certain_taps(taps)>(window, work.y.terms[0], sums);
    const int rows = height - (row - lead);
    with_type<float>(work.batch.out_type, [&](auto type) {
      // A whole band then tests nothing.
      if (rows >= band) return store_line_as<decltype(type)>(out, work.y.map.out_stride, sums, band);
      store_line_as<decltype(type)>(out, work.y.map.out_stride, sums, rows);
    });
    out += band * work.y.map.out_stride;
  }
}

class WidePlaneFilter final : public UnaryKernel {
 public:
  explicit WidePlaneFilter(ShortFilter filter) : filter_(std::move(filter)), slot_(filter_.slots()[0]) {
    const int taps = unrolled_taps(filter_.taps(slot_x));
    kernel_ =
        with_taps<tuning::wide_plane_from, tuning::short_taps>(taps, [](auto n) { return &wide_plane_kernel<n>; });
    resident_ = resident_blocks(reinterpret_cast<const void*>(kernel_), threads, sizeof(WidePlaneShared));
    filter_.skip_conversion(slot_x, slot_);
    work_.y = filter_.axis(slot_, taps);
    work_.x = filter_.axis(slot_x, taps);
    work_.loaded_type = filter_.loaded_type();
    work_.value = filter_.value();
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    WidePlaneWork work = work_;
    work.y.map = filter_.map(slot_, in, out);
    work.x.map = filter_.map(slot_x, in, out);
    const TileLayout layout = tile_layout(in, out, {slot_}, 1, threads, warp_size);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    const std::int64_t blocks = work.tiles.count * work.batch.size;
    const std::int64_t height = work.y.map.out.size();
    work.chunk = best_chunk({height, work.y.taps / 2 + band, band, tuning::wide_plane_chunk}, blocks, resident_);
    work.chunks = static_cast<unsigned>(ceil_div(height, work.chunk));
    launch(kernel_, {blocks * work.chunks, threads, sizeof(WidePlaneShared), queue.stream}, work);
  }

 private:
  ShortFilter filter_;
  Slot slot_;
  void (*kernel_)(WidePlaneWork) = nullptr;
  std::int64_t resident_ = 0;
  WidePlaneWork work_{};
};

bool takes(const Step& step) {
  const auto filter = ShortFilter::of(step);
  if (!filter || filter->terms() > 1 || interleaved_channels(step) > 1) return false;
  const auto& slots = filter->slots();
  if (slots.size() != 2 || slots[1] != slot_x) return false;
  const int taps = unrolled_taps(filter->taps(slot_x));
  return taps >= tuning::wide_plane_from && unrolled_taps(filter->taps(slots[0])) == taps;
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<WidePlaneFilter>(*ShortFilter::of(step)); }

}  // namespace

const Family wide_plane_filter{takes, prepare};

}  // namespace tamis::cuda
