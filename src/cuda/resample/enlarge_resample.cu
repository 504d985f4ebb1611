// Enlarging along y and x in one trip through memory.
//
// A thread keeps the x weights of one output column in registers, and marches down the input. It resamples each row
// along x straight from memory, where neighbours share their samples through the cache. From a window of those
// results it then makes every output row that ends with that input row.
#include <algorithm>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/resample/resampling_table.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

/// They divide evenly among one to four channels.
constexpr int threads = 384;
/// The input rows of one block, and its output rows, at most.
constexpr int chunk_rows = tuning::enlarge_chunk;
/// Lanczos has this many.
constexpr int most_taps = 6;
constexpr int sector_bytes = 32;

/// How an output row follows from the window.
template <int taps>
struct alignas(16) RowRecipe {
  float weights[taps];
  /// The input row that it ends with.
  int last;
  /// It lacks the taps before this one. A zero weight would not do, since 0 * NaN is NaN.
  int first_tap;
};

template <int taps>
struct EnlargeShared {
  RowTable<chunk_rows + 2 * tuning::enlarge_rows_in_flight(taps)> rows;
  /// One more than the rows, which never comes due.
  RowRecipe<taps> recipes[chunk_rows + 1];
};

struct EnlargeWork {
  Batch batch;
  RowTiles tiles;
  AxisMap y;
  AxisMap x;
  ResamplingView<float> y_table;
  ResamplingView<float> x_table;
  float value;
  int chunk;
  unsigned chunks;
};

/// Input rows are counted from `first_input`.
template <int taps>
__device__ __forceinline__ RowRecipe<taps> recipe_of(const ResamplingView<float>& table, std::int64_t output,
                                                     std::int64_t first_input) {
  const Support support = table.supports[output];
  RowRecipe<taps> recipe{.last = static_cast<int>(support.first + support.count - 1 - first_input),
                         .first_tap = taps - static_cast<int>(support.count)};
#pragma unroll
  for (int k = 0; k < taps; ++k) {
    if (k >= recipe.first_tap)
      recipe.weights[k] = __ldg(table.weights + (k - recipe.first_tap) * table.outputs + output);
  }
  return recipe;
}

template <int taps>
__global__ void __launch_bounds__(threads, blocks_at_once(threads, tuning::enlarge_blocks(taps)))
    enlarge_kernel(const __grid_constant__ EnlargeWork work) {
  constexpr int in_flight = tuning::enlarge_rows_in_flight(taps);
  auto& shared = *shared_memory<EnlargeShared<taps>>();
  const auto [tile, chunk, item] = work.tiles.place(blockIdx.x, work.chunks);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t top = work.y.out.begin + std::int64_t{chunk} * work.chunk;
  const int height = clipped(work.chunk, work.y, top);
  const std::int64_t left = work.x.out.begin + std::int64_t{tile} * work.tiles.width;
  const int width = clipped(work.tiles.width, work.x, left);
  const int pixel = pixel_of(threadIdx.x, work.tiles.channels);
  const int channel = threadIdx.x - pixel * work.tiles.channels;
  const std::int64_t x = left + min(pixel, width - 1);

  const Support support = work.x_table.supports[x];
  const std::byte* addresses[taps];
  float weights[taps];
  // The samples that count as 0: of the taps that it lacks, and of those on the constant, whose sum is made once.
  unsigned zeros = 0;
  float from_constant = 0;
#pragma unroll
  for (int k = 0; k < taps; ++k) {
    const bool has_tap = k < support.count;
    const Column column(work.batch.in + offsets.in + channel * work.tiles.channel_stride.in,
                        has_tap ? work.x.in_offset(support.first + k) : missing);
    addresses[k] = column.address;
    weights[k] = has_tap ? __ldg(work.x_table.weights + k * work.x_table.outputs + x) : 0.0F;
    if (has_tap && column.constant_bits != 0) from_constant = fmaf(weights[k], work.value, from_constant);
    zeros |= column.constant_bits % (1U << in_flight) << k * in_flight;
  }

  const Interval rows = work.y_table.reach(top, height);
  const int row_count = static_cast<int>(rows.size());
  shared.rows.fill(work.y, rows.begin, row_count + 2 * in_flight, rows);
  for (int j = threadIdx.x; j <= height; j += threads) {
    shared.recipes[j] = j < height ? recipe_of<taps>(work.y_table, top + j, rows.begin) : RowRecipe<taps>{.last = -1};
  }
  __syncthreads();
  if (pixel >= width) return;

  std::byte* out = work.batch.out + offsets.out + channel * work.tiles.channel_stride.out + work.y.out_offset(top) +
                   work.x.out_offset(x);
  Prefetch<in_flight, taps> next;
  next.start(addresses, shared.rows.offsets, work.batch.in_type);
  float window[taps] = {};
  const RowRecipe<taps>* due = shared.recipes;
  RowRecipe<taps> recipe = *due;
  for (int row = 0; row < row_count; row += in_flight) {
    float samples[taps * in_flight];
    next.convert(samples, work.batch.in_type, zeros, 0.0F);
    next.start(addresses, shared.rows.offsets + row + in_flight, work.batch.in_type);
    const unsigned constant_rows = shared.rows.constant_bits(row);
    with_type<float>(work.batch.out_type, [&](auto type) {
#pragma unroll
      for (int r = 0; r < in_flight; ++r) {
        float after_x = from_constant;
#pragma unroll
        for (int k = 0; k < taps; ++k) {
          after_x = fmaf(weights[k], samples[k * in_flight + r], after_x);
          if (k > 0) window[k - 1] = window[k];
        }
        window[taps - 1] = (constant_rows >> r & 1) != 0 ? work.value : after_x;
#pragma unroll 1
        for (; recipe.last == row + r; recipe = *++due, out += work.y.out_stride) {
          float sum = 0;
#pragma unroll
          for (int k = 0; k < taps; ++k) {
            if (k + 1 == taps || k >= recipe.first_tap) sum = fmaf(recipe.weights[k], window[k], sum);
          }
          store_as<decltype(type)>(out, sum);
        }
      }
    });
  }
}

class EnlargeResample final : public UnaryKernel {
 public:
  explicit EnlargeResample(const Step& step, TableBuilder builder = {})
      : step_(step),
        passes_(std::get<Passes>(step.rule)),
        y_rule_(resampling_along(passes_, slot_y), builder),
        x_rule_(resampling_along(passes_, slot_x), builder),
        table_(builder.bytes()),
        tallest_(most_outputs(*resampling_along(passes_, slot_y), chunk_rows, chunk_rows)) {
    const auto taps = std::max(resampling_along(passes_, slot_y)->taps, resampling_along(passes_, slot_x)->taps);
    taps <= 2 ? choose<2>() : taps <= 4 ? choose<4>() : choose<most_taps>();
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const int channels = interleaved_channels(in, out, 4);
    const auto [batch, tiles] = tile_layout(in, out, {slot_y}, channels, threads / channels, warp_size);
    const AxisMap y = axis_map(step_, passes_, slot_y, in, out);
    const std::int64_t blocks = batch.size * tiles.count;
    const int tallest = y.out_stride % sector_bytes == 0 ? tallest_ : std::min(tallest_, tuning::ragged_enlarge_chunk);
    const auto [chunk, chunks] = best_chunks({y.out.size(), 24, 1, tallest}, blocks, resident_);
    launch(kernel_, {blocks * chunks, threads, shared_bytes_, queue.stream},
           {batch, tiles, y, axis_map(step_, passes_, slot_x, in, out), y_rule_.view(table_), x_rule_.view(table_),
            static_cast<float>(passes_.value), chunk, chunks});
    table_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return table_.bytes();
  }

 private:
  template <int taps>
  void choose() {
    kernel_ = enlarge_kernel<taps>;
    shared_bytes_ = sizeof(EnlargeShared<taps>);
    resident_ = resident_blocks(reinterpret_cast<const void*>(kernel_), threads, shared_bytes_);
  }

  Step step_;
  Passes passes_;
  PackedResampling<float> y_rule_;
  PackedResampling<float> x_rule_;
  DeviceTable table_;
  int tallest_;
  void (*kernel_)(EnlargeWork) = nullptr;
  std::int64_t shared_bytes_ = 0;
  std::int64_t resident_ = 0;
};

bool takes(const Step& step) {
  if (!banded_resample.takes(step)) return false;
  return std::ranges::all_of(std::array{slot_y, slot_x}, [&](Slot slot) {
    const Resampling* const rule = resampling_along(std::get<Passes>(step.rule), slot);
    return rule != nullptr && rule->taps <= most_taps && step.out_extents[slot] >= step.in_extents[slot];
  });
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<EnlargeResample>(step); }

}  // namespace

const Family enlarge_resample{takes, prepare};

}  // namespace tamis::cuda
