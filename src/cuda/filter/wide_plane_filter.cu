// Filters of a few dozen taps along one slow axis (called y here) and x, for one channel, in one trip through memory.
//
// Unlike plane_filter.cu it makes the x pass first. That costs one more trip through shared memory, but then no thread
// does arithmetic for the halo, and blocks can be small.
#include <type_traits>
#include <utility>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/filter/aligned_rows.cuh"
#include "cuda/filter/column_passes.cuh"
#include "cuda/filter/dense_rows.cuh"
#include "cuda/filter/seams.cuh"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

constexpr int threads = tuning::wide_plane_threads;
constexpr int band = tuning::plane_rows;

constexpr int after_x_pitch = threads + 4;

constexpr bool waits_on_memory(int taps) { return taps < tuning::running_wide_plane_from; }

template <int taps>
struct WidePlaneShared {
  RowTable<tuning::wide_plane_chunk + round_up(taps - 1, band)> rows;
  /// Rows lie 4 banks apart, so the vector accesses of eight rows do not collide.
  float staged[band][threads + round_up(taps - 1, warp_size) + 4];
  float after_x[band][after_x_pitch];
  std::int64_t edges[threads + taps - 1];
};

/// So many rows of one column of the staged band, on their way from memory.
template <int rows>
struct ColumnPiece {
  __device__ __forceinline__ void start(const ShortWork& work, int row, int end) {
    // Otherwise the last ones would hold their registers during the x pass.
    if (!is_wanted || row >= end) return void(samples = {});
    samples.start({column.address}, offsets + row, work.batch.in_type);
  }

  template <int taps>
  __device__ __forceinline__ void stage(const ShortWork& work, WidePlaneShared<taps>& shared, unsigned constant_rows) {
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
  /// From its first row on.
  const std::int64_t* offsets;
  Prefetch<rows> samples;
};

/// Each thread stages one column, and a piece of one of those beyond.
template <int taps>
class AnyRows {
  static constexpr int halo = taps - 1;
  static constexpr int halo_rows = band / (threads >= 4 * halo ? 4 : threads >= 2 * halo ? 2 : 1);

 public:
  static constexpr int certain = certain_taps(taps);

  __device__ __forceinline__ AnyRows(const ShortWork& work, const Strip& strip, WidePlaneShared<taps>& shared,
                                     std::int64_t first_row, int end)
      : work_(work), shared_(shared), end_(end) {
    const std::int64_t first = strip.left - work.x.anchor;
    const auto piece_at = [&](auto& piece, int pixel, int row) {
      const std::int64_t x = nearest_in(work.x.reach(strip.left, strip.width), first + pixel);
      piece = {Column(work.batch.in + strip.offsets.in, work.x.map.in_offset(x)), pixel, row,
               row < band && pixel < strip.width + halo, shared.rows.offsets + row};
    };
    piece_at(near_, threadIdx.x, 0);
    piece_at(far_, threads + threadIdx.x % halo, threadIdx.x / halo * halo_rows);
    if (work.seams == nullptr) return;
    __syncthreads();
    auto* const side_offsets = reinterpret_cast<std::int64_t*>(&shared + 1);
    const Seams seams(work, strip);
    seams.redirect(first_row, end, shared.rows.offsets, side_offsets);
    if (seams.redirect(near_.column, first + near_.pixel, 0)) near_.offsets = side_offsets;
    if (seams.redirect(far_.column, first + far_.pixel, 0)) far_.offsets = side_offsets + far_.first_row;
  }

  /// Waits for the block's x pass of the band before.
  __device__ __forceinline__ void fetch(int row) {
    near_.start(work_, row, end_);
    if (near_.is_wanted && row + band < end_)
      prefetch(near_.column.address + near_.offsets[row + band + threadIdx.x % band]);
    far_.start(work_, row, end_);
    __syncthreads();
  }

  __device__ __forceinline__ void stage(int row) {
    const unsigned constant_rows = shared_.rows.constant_bits(row);
    near_.stage(work_, shared_, constant_rows);
    far_.stage(work_, shared_, constant_rows);
  }

 private:
  const ShortWork& work_;
  WidePlaneShared<taps>& shared_;
  int end_;
  ColumnPiece<band> near_;
  ColumnPiece<halo_rows> far_;
};

/// For filters that lack no tap and whose radius is a multiple of 4, as that of any whole sigma is.
template <int taps>
class VectorRows {
  using Rows = AlignedRows<threads, band, threads + taps - 1, Route::past_cache>;

 public:
  static constexpr int certain = taps;

  __device__ __forceinline__ VectorRows(const ShortWork& work, const Strip& strip, WidePlaneShared<taps>& shared,
                                        std::int64_t /*first_row*/, int end)
      : shared_(shared),
        end_(end),
        rows_(work.batch.in + strip.offsets.in, work.x.map, strip.left - work.x.anchor,
              work.x.reach(strip.left, strip.width), reinterpret_cast<Rows::Edges&>(shared.edges)) {}

  __device__ __forceinline__ void fetch(int row) {
    __syncthreads();
    if (row < end_) rows_.start(shared_.rows.offsets + row, shared_.staged);
    if (waits_on_memory(taps) && row + band < end_) rows_.look_ahead(shared_.rows.offsets + row + band);
  }

  __device__ __forceinline__ void stage(int /*row*/) { wait_for_copies(); }

 private:
  WidePlaneShared<taps>& shared_;
  int end_;
  Rows rows_;
};

/// Of floats, which do not start with a sector of memory.
using OddRows = DenseRows<float, threads, band>;

/// With `has_odd_rows`, a band of those follows the shared memory.
template <int taps, class Rows, bool has_odd_rows = false>
__global__ void __launch_bounds__(threads, tuning::wide_plane_blocks(taps))
    wide_plane_kernel(const __grid_constant__ ShortWork work) {
  auto& shared = *shared_memory<WidePlaneShared<taps>>();
  const Strip strip(work);
  constexpr int halo = taps - 1;
  constexpr int lead = round_up(halo, band);
  const int end = lead + round_up(strip.height, band);
  const std::int64_t first_row = strip.top - work.y.anchor + halo - lead;
  shared.rows.fill(work.y.map, first_row, end, work.y.reach(strip.top, strip.height));
  Rows inputs(work, strip, shared, first_row, end);
  __syncthreads();

  const int pixel = threadIdx.x;
  const int run_row = pixel % band;
  const int run_pixel = pixel / band * band;
  std::byte* out =
      work.batch.out + strip.offsets.out + work.x.map.out_offset(strip.left + pixel) + work.y.map.out_offset(strip.top);
  std::conditional_t<(taps < tuning::running_wide_plane_from), WindowPass<taps, Rows::certain, band, after_x_pitch>,
                     RunningPass<taps, Rows::certain, band, after_x_pitch>>
      y_pass;
  OddRows odd_rows(out - pixel * work.x.map.out_stride, work.y.map, strip.width);
  auto& results = *reinterpret_cast<OddRows::Band*>(&shared + 1);
  inputs.fetch(0);
  for (int row = 0; row < end; row += band) {
    inputs.stage(row);
    __syncthreads();
    if (has_odd_rows && row > lead) odd_rows.store(results, 0, band);

    if (run_pixel < strip.width) {
      float values[band + halo];
      float sums[band] = {};
      read_vectors(&shared.staged[run_row][run_pixel], values);
      convolve<taps, Rows::certain>(values, work.x.terms[0], sums);
      write_vectors(sums, &shared.after_x[run_row][run_pixel]);
    }
    // Only now are there registers to load into.
    inputs.fetch(row + band);

    const auto store = [&]<int n>(const float(&sums)[n], int first) {
      if constexpr (has_odd_rows) {
#pragma unroll
        for (int i = 0; i < n; ++i) odd_rows.place(results, first + i)[pixel] = sums[i];
      } else {
        const int rows = strip.height - (row + first - lead);
        with_type<float>(work.batch.out_type, [&](auto type) {
          // Whole runs then test nothing.
          if (rows >= n) return store_line_as<decltype(type)>(out, work.y.map.out_stride, sums, n);
          store_line_as<decltype(type)>(out, work.y.map.out_stride, sums, rows);
        });
        out += n * work.y.map.out_stride;
      }
    };
    y_pass.add(&shared.after_x[0][pixel], work.y.terms[0], row >= lead && pixel < strip.width, store);
  }
  if constexpr (has_odd_rows) {
    __syncthreads();
    odd_rows.store(results, 0, strip.height - (end - band - lead));
  }
}

using WidePlaneKernel = void (*)(ShortWork);

/// They give the same bits. The last two may be null.
struct Kernels {
  std::int64_t shared_bytes;
  WidePlaneKernel general;
  WidePlaneKernel from_vectors = nullptr;
  WidePlaneKernel to_odd_rows = nullptr;
};

template <int taps>
Kernels kernels_for(const ShortFilter& filter) {
  constexpr std::int64_t bytes = sizeof(WidePlaneShared<taps>);
  static_assert(bytes + sizeof(OddRows::Band) <= 48 << 10);
  Kernels kernels{bytes, wide_plane_kernel<taps, AnyRows<taps>>};
  if constexpr (taps % 8 == 1) {
    if (!filter.has_only(taps)) return kernels;
    kernels.from_vectors = wide_plane_kernel<taps, VectorRows<taps>>;
    if constexpr (waits_on_memory(taps)) kernels.to_odd_rows = wide_plane_kernel<taps, VectorRows<taps>, true>;
  }
  return kernels;
}

class WidePlaneFilter final : public StripFilter<ShortWork> {
 public:
  WidePlaneFilter(ShortFilter filter, int taps, const Kernels& kernels)
      : StripFilter(kernels.general, threads, kernels.shared_bytes),
        filter_(std::move(filter)),
        slot_(filter_.slots()[0]),
        kernels_(kernels) {
    filter_.skip_conversion(slot_x, slot_);
    work_.y = filter_.axis(slot_, taps);
    work_.x = filter_.axis(slot_x, taps);
    work_.loaded_type = filter_.loaded_type();
    work_.value = filter_.value();
  }

 private:
  [[nodiscard]] Quicker quicker_kernel(const ShortWork& work) const override {
    if (!has_aligned_rows(work.batch, work.y.map, work.x.map, work.x.map.out.begin - work.x.anchor)) return {};
    if (kernels_.to_odd_rows != nullptr && work.batch.out_type == DType::float32 && work.x.map.out_stride == 4 &&
        work.y.map.out_stride % 32 != 0) {
      return {kernels_.to_odd_rows, sizeof(OddRows::Band)};
    }
    return {kernels_.from_vectors};
  }

  [[nodiscard]] ShortWork work_for(const Window& in, const Window& out) const override {
    ShortWork work = work_;
    work.y.map = filter_.map(slot_, in, out);
    work.x.map = filter_.map(slot_x, in, out);
    const TileLayout layout = tile_layout(in, out, {slot_}, 1, threads, warp_size);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    cut(work, work.y.taps / 2 + band, tuning::wide_plane_chunk);
    return work;
  }

  ShortFilter filter_;
  Slot slot_;
  Kernels kernels_;
  ShortWork work_{};
};

bool takes(const Step& step) {
  const auto filter = ShortFilter::of(step);
  if (!filter || filter->terms() > 1 || interleaved_channels(step) > 1) return false;
  const auto& slots = filter->slots();
  if (slots.size() != 2 || slots[1] != slot_x) return false;
  const int taps = unrolled_taps(filter->taps(slot_x));
  return taps >= tuning::wide_plane_from && unrolled_taps(filter->taps(slots[0])) == taps;
}

std::unique_ptr<Kernel> prepare(const Step& step) {
  const ShortFilter filter = *ShortFilter::of(step);
  const int taps = unrolled_taps(filter.taps(slot_x));
  const Kernels kernels =
      with_taps<tuning::wide_plane_from, tuning::short_taps>(taps, [&](auto n) { return kernels_for<n>(filter); });
  return std::make_unique<WidePlaneFilter>(filter, taps, kernels);
}

}  // namespace

const Family wide_plane_filter{takes, prepare};

}  // namespace tamis::cuda
