// Wide boxes along y and x in one trip through memory, for samples whose sums are not exact.
//
// Each thread marches down a column, reading the band that enters its windows and, from the cache, the
// one that leaves them; what lies between, it remembers as sums of bands. Bands and runs start at
// multiples of 16 in the whole array, so the order of the additions does not depend on the window.
#include <algorithm>

#include "cuda/device/plane_tile.cuh"
#include "cuda/device/runs.cuh"
#include "cuda/kernels.hpp"
#include "cuda/mean/mean_axis.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

using namespace plane;

/// Half of a block's columns are then halo.
constexpr int largest_size = threads / 2 + 1;
/// Bands that a middle can touch.
constexpr int remembered = largest_size / band;
constexpr int longest_chunk = 768;

struct MeanShared {
  RowTable<longest_chunk + band> leaving;
  RowTable<longest_chunk + (remembered + 1) * band> entering;
  float after_y[band][pitch];
  float after_x[band][pitch];
  float run_sums[band][threads / band + 1];
  /// Of each band that entered: the sum of all its rows, and of those last ones with which a middle begins.
  struct {
    float total[threads];
    float tail[threads];
  } bands[remembered];

  /// A lower box needs fewer bands.
  static constexpr std::int64_t bytes(std::int64_t height) {
    return sizeof(MeanShared) - (remembered - height / band) * sizeof bands[0];
  }
};

struct MeanWork {
  Batch batch;
  RowTiles tiles;
  MeanAxis y;
  MeanAxis x;
  /// The windows' first outputs. Those of the maps are rounded down to a whole run.
  std::int64_t first_y;
  std::int64_t first_x;
  float value;
  int chunk;
  unsigned chunks;
};

__global__ void __launch_bounds__(threads, 1) mean_kernel(const __grid_constant__ MeanWork work) {
  auto& shared = *shared_memory<MeanShared>();
  const auto [offsets, left, top, width, height] = Strip(work);
  const TileThread me(work.batch, work.tiles, offsets, work.x.map, left, work.x.anchor, work.x.reach(left, width));

  const int middle_bands = work.y.size / band;
  const int tail_rows = work.y.size % band;
  const int lead = middle_bands * band;
  const int end = lead + round_up(height, band);
  const Interval wanted = work.y.reach(top, height);
  shared.leaving.fill(work.y.map, wanted.begin, end - lead, wanted);
  shared.entering.fill(work.y.map, wanted.begin + tail_rows, end, wanted);
  __syncthreads();

  const DType in_type = work.batch.in_type;
  const float y_weight = 1.0F / static_cast<float>(work.y.size);
  const float x_weight = 1.0F / static_cast<float>(work.x.size);
  Prefetch<band> entering;
  Prefetch<band> leaving;
  entering.start({me.column.address}, shared.entering.offsets, in_type);
  for (int row = 0, oldest = 0; row < end; row += band) {
    float following[band];
    float own[band];
    entering.convert(following, in_type, me.column.constant_bits | shared.entering.constant_bits(row), work.value);
    if (row >= lead) {
      leaving.convert(own, in_type, me.column.constant_bits | shared.leaving.constant_bits(row - lead), work.value);
    }
    if (const int next = row + band; next < end) {
      entering.start({me.column.address}, shared.entering.offsets + next, in_type);
      if (next >= lead) leaving.start({me.column.address}, shared.leaving.offsets + next - lead, in_type);
    }

    float middle = 0;
    if (row >= lead) {
      middle = shared.bands[oldest].tail[threadIdx.x];
      for (int b = 1; b < middle_bands; ++b) {
        middle += shared.bands[oldest + b - (oldest + b < middle_bands ? 0 : middle_bands)].total[threadIdx.x];
      }
    }
    float total = 0;
    float tail = 0;
#pragma unroll
    for (int i = band - 1; i >= 0; --i) {
      total = fmaf(y_weight, following[i], total);
      if (i == band - tail_rows) tail = total;
    }
    shared.bands[oldest].total[threadIdx.x] = total;
    shared.bands[oldest].tail[threadIdx.x] = tail;
    oldest = oldest + 1 < middle_bands ? oldest + 1 : 0;
    if (row < lead) continue;

    float means[band] = {};
    add_windows(own, middle, following, y_weight, means);
#pragma unroll
    for (int i = 0; i < band; ++i) shared.after_y[i][me.place] = means[i];
    __syncthreads();

    const float* const samples = &shared.after_y[me.run_row][me.run_place];
    float* const run_sums =
        &shared.run_sums[me.run_row][me.run_channel * (threads / band / work.tiles.channels) + me.run_pixel / band];
    *run_sums = sum_run<band>(samples, x_weight);
    __syncthreads();
    if (me.run_pixel < width) {
      float sums[band] = {};
      add_means(samples, run_sums, work.x.size, x_weight, sums);
      write_vectors(sums, &shared.after_x[me.run_row][me.run_place]);
    }
    __syncthreads();

    const std::int64_t y = top + row - lead;
    const int skipped = static_cast<int>(max(work.first_y - y, std::int64_t{0}));
#pragma unroll
    for (int i = 0; i < band; ++i) means[i] = shared.after_x[min(i + skipped, band - 1)][me.place];
    const bool is_mine = me.pixel < width && left + me.pixel >= work.first_x;
    store_line(me.out + work.y.map.out_offset(y + skipped), work.y.map.out_stride, work.batch.out_type, means,
               is_mine ? min(band, height - (row - lead)) - skipped : 0);
  }
}

std::int64_t shared_bytes_for(const Step& step) {
  return MeanShared::bytes(std::get<Mean>(std::get<Passes>(step.rule).along[slot_y]->rule).size);
}

class PlaneMean final : public UnaryKernel {
 public:
  explicit PlaneMean(const Step& step)
      : step_(step),
        resident_(resident_blocks(reinterpret_cast<const void*>(mean_kernel), threads, shared_bytes_for(step))) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    Window aligned = out;
    for (const Slot slot : {slot_y, slot_x}) {
      const std::int64_t extra = out.spans[slot].first.begin % band;
      aligned.spans[slot].first.begin -= extra;
      aligned.data -= extra * out.strides[slot] * size_of(out.dtype);
    }
    const MeanAxis y = mean_axis(step_, slot_y, in, aligned);
    const MeanAxis x = mean_axis(step_, slot_x, in, aligned);
    const int channels = interleaved_channels(in, out, std::min(4, threads / (2 * (x.size - 1))));
    const auto [batch, tiles] = tile_layout(in, aligned, {slot_y}, channels, widest_tile(channels, x.size), band);
    const std::int64_t blocks = batch.size * tiles.count;
    const auto [chunk, chunks] =
        best_chunks({y.map.out.size(), y.size / 2 + band, band, longest_chunk}, blocks, resident_);
    launch(mean_kernel, {blocks * chunks, threads, shared_bytes_for(step_), queue.stream},
           {batch, tiles, y, x, out.spans[slot_y].first.begin, out.spans[slot_x].first.begin,
            static_cast<float>(std::get<Passes>(step_.rule).value), chunk, chunks});
  }

 private:
  Step step_;
  std::int64_t resident_;
};

bool takes(const Step& step) {
  const auto sizes = plane_mean_sizes(step);
  return sizes && sizes->first >= band && sizes->second >= tuning::plane_mean_from && sizes->second <= largest_size &&
         shared_bytes_for(step) <= max_shared_bytes();
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<PlaneMean>(step); }

}  // namespace

const Family plane_mean{takes, prepare};

}  // namespace tamis::cuda
