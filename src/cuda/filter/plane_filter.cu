// Short filters along one slow axis (called y here) and perhaps x, in one trip through memory.
//
// Each thread marches down one column with a window of it in registers, a band of rows at a time,
// while the next band is on its way. For the x pass the band goes through shared memory.
#include <algorithm>
#include <tuple>
#include <utility>

#include "cuda/device/hypotenuse.cuh"
#include "cuda/device/plane_tile.cuh"
#include "cuda/device/runs.cuh"
#include "cuda/filter/seams.cuh"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

using namespace plane;

using Rows = RowTable<tuning::longest_chunk + round_up(tuning::short_taps - 1, band)>;

template <int terms>
struct PlaneShared {
  Rows rows;
  float after_y[terms][band][pitch];
  float after_x[band][pitch];
};

struct PlaneWork : ShortWork {
  /// Whether two terms are the sides of a right angle. Otherwise they are added.
  bool is_magnitude;
};

/// The rows of a block's march.
template <int taps>
struct MarchRows {
  static constexpr int lead = round_up(taps - 1, band);

  /// Every thread of the block makes one, which fills the table.
  __device__ __forceinline__ MarchRows(const PlaneWork& work, std::int64_t first_output, int outputs, Rows& rows)
      : top(first_output),
        height(outputs),
        first(top - work.y.anchor + taps - 1 - lead),
        end(lead + round_up(height, band)),
        table(rows) {
    table.fill(work.y.map, first, end, work.y.reach(top, height));
    __syncthreads();
  }

  std::int64_t top;
  int height;
  /// Of the inputs.
  std::int64_t first;
  int end;
  Rows& table;
};

/// Calls `use(window, out_offset, rows)` for each band of a column, whose rows are at `offsets`.
template <bool looks_ahead, int taps, class Use>
__device__ __forceinline__ void march(const PlaneWork& work, const MarchRows<taps>& rows, Column column,
                                      const std::int64_t* offsets, Use use) {
  float window[taps - 1 + band] = {};
  Prefetch<band> next;
  next.start({column.address}, offsets, work.batch.in_type);
  for (int row = 0; row < rows.end; row += band) {
#pragma unroll
    for (int i = 0; i < taps - 1; ++i) window[i] = window[i + band];
    next.take(window + taps - 1, work.loaded_type, column.constant_bits | rows.table.constant_bits(row), work.value);
    if (row + band < rows.end) next.start({column.address}, offsets + row + band, work.batch.in_type);
    if (looks_ahead && row + 2 * band < rows.end)
      prefetch(column.address + offsets[row + 2 * band + threadIdx.x % band]);
    const int done = row - rows.lead;
    if (done >= 0) use(window, work.y.map.out_offset(rows.top + done), rows.height - done);
  }
}

/// Without an x pass, the columns are the items of the batch.
template <int taps>
__global__ void __launch_bounds__(tuning::column_threads(taps), tuning::column_blocks(taps))
    column_kernel(const __grid_constant__ PlaneWork work) {
  const std::int64_t item = std::int64_t{blockIdx.x % work.tiles.count} * blockDim.x + threadIdx.x;
  const Offsets offsets = work.batch.offsets_if_real(item);
  const std::int64_t top = work.y.map.out.begin + std::int64_t{blockIdx.x / work.tiles.count} * work.chunk;
  const MarchRows<taps> rows(work, top, clipped(work.chunk, work.y.map, top), *shared_memory<Rows>());
  march<true>(work, rows, Column(work.batch.in, is_missing(offsets.in) ? 0 : offsets.in), rows.table.offsets,
              [&](const auto& window, std::int64_t out_offset, int count) {
                float sums[band] = {};
                convolve<taps, certain_taps(taps)>(window, work.y.terms[0], sums);
                if (taps <= tuning::columns_in_step_taps) __syncthreads();
                store_line(work.batch.out + offsets.out + out_offset, work.y.map.out_stride, work.batch.out_type, sums,
                           is_missing(offsets.out) ? 0 : count);
              });
}

/// How the two passes of a kernel relate to its unrolled length.
enum class Fit {
  /// Both have that length.
  both,
  /// The y pass has it, and the x pass is a loop of any length.
  y,
  /// The y pass is no longer, and tests every tap.
  neither,
};

template <int taps, Fit fit, int terms = 1>
__global__ void __launch_bounds__(threads, fit == Fit::both ? tuning::plane_blocks(taps) : 1)
    plane_kernel(const __grid_constant__ PlaneWork work) {
  auto& shared = *shared_memory<PlaneShared<terms>>();
  const Strip strip(work);
  const int width = strip.width;
  TileThread me(work.batch, work.tiles, strip.offsets, work.x.map, strip.left, work.x.anchor,
                work.x.reach(strip.left, width));
  const MarchRows<taps> inputs(work, strip.top, strip.height, shared.rows);
  const std::int64_t* offsets = shared.rows.offsets;
  if (work.seams != nullptr) {
    auto* const side_offsets = reinterpret_cast<std::int64_t*>(&shared + 1);
    const Seams seams(work, strip);
    seams.redirect(inputs.first, inputs.end, shared.rows.offsets, side_offsets);
    const std::int64_t channel = threadIdx.x % work.tiles.channels * work.tiles.channel_stride.in;
    if (seams.redirect(me.column, strip.left - work.x.anchor + me.pixel, channel)) offsets = side_offsets;
    __syncthreads();
  }

  march<false>(work, inputs, me.column, offsets, [&](const auto& window, std::int64_t out_offset, int rows) {
#pragma unroll
    for (int term = 0; term < terms; ++term) {
      float sums[band] = {};
      convolve<taps, fit == Fit::neither ? 0 : certain_taps(taps)>(window, work.y.terms[term], sums);
#pragma unroll
      for (int i = 0; i < band; ++i) shared.after_y[term][i][me.place] = sums[i];
    }
    __syncthreads();

    if (me.run_pixel < width) {
      float sums[band] = {};
      if constexpr (fit == Fit::both) {
        float values[band + taps - 1];
        read_vectors(&shared.after_y[0][me.run_row][me.run_place], values);
        convolve<taps, certain_taps(taps)>(values, work.x.terms[0], sums);
      } else {
#pragma unroll 1
        for (int term = 0; term < terms; ++term) {
          if (term > 0 && work.is_magnitude) {
            // The longest windows leave no registers for it.
            write_vectors(sums, &shared.after_x[me.run_row][me.run_place]);
#pragma unroll
            for (float& sum : sums) sum = 0;
          }
          const Taps& x_taps = work.x.terms[term];
          filter_run(&shared.after_y[term][me.run_row][me.run_place], x_taps.weights, x_taps.first, x_taps.end, sums);
        }
        if (terms > 1 && work.is_magnitude) {
          float first[band];
          read_vectors(&shared.after_x[me.run_row][me.run_place], first);
#pragma unroll
          for (int i = 0; i < band; ++i) sums[i] = hypotenuse(first[i], sums[i]);
        }
      }
      write_vectors(sums, &shared.after_x[me.run_row][me.run_place]);
    }
    __syncthreads();

    float results[band];
#pragma unroll
    for (int i = 0; i < band; ++i) results[i] = shared.after_x[i][me.place];
    store_line(me.out + out_offset, work.y.map.out_stride, work.batch.out_type, results, me.pixel < width ? rows : 0);
  });
}

/// A kernel, and its unrolled length along y.
struct Choice {
  void (*kernel)(PlaneWork);
  int y_taps;
  std::int64_t shared_bytes;
  int threads = plane::threads;
};

template <int taps, Fit fit, int terms = 1>
Choice plane_choice() {
  return {plane_kernel<taps, fit, terms>, taps, sizeof(PlaneShared<terms>)};
}

Choice choose(const ShortFilter& filter) {
  constexpr int fine = tuning::finely_unrolled_taps;
  constexpr int most = tuning::plane_taps;
  const int y_taps = unrolled_taps(filter.taps(filter.slots()[0]));
  if (filter.slots().size() == 1) {
    return with_taps<5, tuning::short_taps>(y_taps, [&](auto taps) {
      return Choice{column_kernel<taps>, taps, sizeof(Rows),
                    tuning::column_threads(taps, size_of(filter.loaded_type()))};
    });
  }
  if (filter.terms() == 2) {
    if (y_taps <= fine / 2 + 1) return plane_choice<fine / 2 + 1, Fit::neither, 2>();
    return y_taps <= fine ? plane_choice<fine, Fit::neither, 2>() : plane_choice<most, Fit::neither, 2>();
  }
  if (y_taps > fine) {
    return with_taps<unrolled_taps(fine + 1), most>(y_taps, [](auto taps) { return plane_choice<taps, Fit::y>(); });
  }
  if (unrolled_taps(filter.taps(slot_x)) != y_taps) return plane_choice<fine, Fit::neither>();
  return with_taps<5, fine>(y_taps, [](auto taps) { return plane_choice<taps, Fit::both>(); });
}

/// All but what depends on the windows.
PlaneWork work_of(const ShortFilter& filter, const Choice& choice) {
  PlaneWork work{};
  work.y = filter.axis(filter.slots()[0], choice.y_taps);
  work.x = filter.axis(slot_x, unrolled_taps(filter.taps(slot_x)));
  work.is_magnitude = filter.form() == ShortFilter::Form::magnitude;
  // Each of these terms has the first filter along one slot, and the second along the other.
  if (work.is_magnitude || filter.form() == ShortFilter::Form::sum) std::swap(work.x.terms[0], work.x.terms[1]);
  work.loaded_type = filter.loaded_type();
  work.value = filter.value();
  return work;
}

class ColumnFilter final : public UnaryKernel {
 public:
  ColumnFilter(ShortFilter filter, const Choice& choice)
      : filter_(std::move(filter)),
        choice_(choice),
        resident_(resident_blocks(reinterpret_cast<const void*>(choice.kernel), choice.threads, choice.shared_bytes)),
        work_(work_of(filter_, choice)) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    PlaneWork work = work_;
    work.y.map = filter_.map(filter_.slots()[0], in, out);
    work.batch = batch_of(in, out, filter_.slots());
    work.batch.pad(warp_size);
    work.tiles.count = static_cast<unsigned>(ceil_div(work.batch.size, choice_.threads));
    const March march{work.y.map.out.size(), work.y.taps + band, band, tuning::plane_chunk(work.y.taps)};
    std::tie(work.chunk, work.chunks) = best_chunks(march, work.tiles.count, resident_);
    const std::int64_t blocks = std::int64_t{work.tiles.count} * work.chunks;
    launch(choice_.kernel, {blocks, choice_.threads, choice_.shared_bytes, queue.stream}, work);
  }

 private:
  ShortFilter filter_;
  Choice choice_;
  std::int64_t resident_;
  PlaneWork work_;
};

class PlaneFilter final : public StripFilter<PlaneWork> {
 public:
  PlaneFilter(ShortFilter filter, const Choice& choice)
      : StripFilter(choice.kernel, choice.threads, choice.shared_bytes),
        filter_(std::move(filter)),
        slot_(filter_.slots()[0]) {
    filter_.skip_conversion(slot_, slot_x);
    work_ = work_of(filter_, choice);
  }

 private:
  [[nodiscard]] PlaneWork work_for(const Window& in, const Window& out) const override {
    PlaneWork work = work_;
    work.y.map = filter_.map(slot_, in, out);
    work.x.map = filter_.map(slot_x, in, out);
    const int channels = slot_ == slot_c ? 1 : interleaved_channels(in, out, 4);
    const TileLayout layout = tile_layout(in, out, {slot_}, channels, widest_tile(channels, work.x.unrolled), band);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    cut(work, work.y.taps + band, tuning::plane_chunk(work.y.taps));
    return work;
  }

  ShortFilter filter_;
  Slot slot_;
  PlaneWork work_{};
};

bool takes(const Step& step) {
  const auto filter = ShortFilter::of(step);
  if (!filter) return false;
  const auto& slots = filter->slots();
  if (slots.size() == 1) return filter->terms() == 1 && slots[0] != slot_x;
  if (slots.size() != 2 || slots[1] != slot_x || filter->taps(slots[0]) > tuning::plane_taps) return false;
  // Once half of a tile is halo, two trips are quicker.
  const int channels = interleaved_channels(step);
  return 2 * channels * widest_tile(channels, unrolled_taps(filter->taps(slot_x))) > threads &&
         (filter->terms() == 1 || std::int64_t{sizeof(PlaneShared<2>)} <= max_shared_bytes());
}

std::unique_ptr<Kernel> prepare(const Step& step) {
  const ShortFilter filter = *ShortFilter::of(step);
  if (filter.slots().size() == 1) return std::make_unique<ColumnFilter>(filter, choose(filter));
  return std::make_unique<PlaneFilter>(filter, choose(filter));
}

}  // namespace

const Family plane_filter{takes, prepare};

}  // namespace tamis::cuda
