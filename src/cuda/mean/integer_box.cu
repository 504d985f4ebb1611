// Boxes on 8- and 16-bit integers along y and x, in one trip and at a cost that the size hardly changes.
//
// Each thread marches down two columns with a running sum. A warp then turns each row of sums into
// prefix sums, of which a box is one difference. Integer sums are exact, so no order matters.
#include <algorithm>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/mean/mean_axis.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

/// Beyond this, too little of a tile is output.
constexpr int largest_size = 447;
constexpr int threads_per_channel = 256;
constexpr int columns_per_thread = 2;
constexpr int pixels = threads_per_channel * columns_per_thread;
/// One row for each warp of a channel.
constexpr int band = threads_per_channel / warp_size;
constexpr int run_length = pixels / warp_size;
constexpr int most_channels = 4;

/// A gap after every 32 sums keeps the runs of a warp in different banks.
constexpr int padded(int pixel) { return pixel + pixel / warp_size * 4; }
constexpr int pitch = padded(pixels);

struct BoxShared {
  RowTable<tuning::longest_chunk + largest_size + band> rows;
  struct alignas(16) {
    unsigned rows[band][pitch];
    unsigned gap[warp_size / most_channels];
  } channels[most_channels];

  static constexpr std::int64_t bytes(int channel_count) { return sizeof rows + channel_count * sizeof channels[0]; }
};

struct BoxWork {
  Batch batch;
  RowTiles tiles;
  MeanAxis y;
  MeanAxis x;
  int value;
  float weight;
  /// The most columns of a box whose sum fits 32 bits.
  int summable;
  int chunk;
  unsigned chunks;
};

/// Replaces a row of sums by the sum of all that lie before each.
__device__ __forceinline__ void scan(unsigned* row) {
  const int lane = threadIdx.x % warp_size;
  unsigned run[run_length];
  read_vectors(row + padded(lane * run_length), run);
  unsigned total = 0;
#pragma unroll
  for (const unsigned sum : run) total += sum;
  unsigned before = total;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const unsigned other = __shfl_up_sync(whole_warp, before, distance);
    if (lane >= distance) before += other;
  }
  before -= total;
#pragma unroll
  for (unsigned& sum : run) {
    const unsigned own = sum;
    sum = before;
    before += own;
  }
  write_vectors(run, row + padded(lane * run_length));
}

template <class T>
__global__ void __launch_bounds__(threads_per_channel* most_channels) box_kernel(const __grid_constant__ BoxWork work) {
  auto& shared = *shared_memory<BoxShared>();
  const auto [offsets, left, top, width, height] = Strip(work);
  const int lead = work.y.size - 1;
  const std::int64_t first_row = top - work.y.anchor;
  shared.rows.fill(work.y.map, first_row, lead + height + band, work.y.reach(top, height));
  __syncthreads();

  const int pixel = threadIdx.x / work.tiles.channels;
  const int channel = threadIdx.x % work.tiles.channels;
  const auto column_at = [&](int p) {
    return Column(work.batch.in + offsets.in + channel * work.tiles.channel_stride.in,
                  p < width + work.x.size - 1 ? work.x.map.in_offset(left - work.x.anchor + p) : 0);
  };
  const Column columns[columns_per_thread] = {column_at(pixel), column_at(pixel + threads_per_channel)};
  std::byte* out = work.batch.out + offsets.out + channel * work.tiles.channel_stride.out + work.y.map.out_offset(top) +
                   work.x.map.out_offset(left + pixel);

  using Band = int[columns_per_thread][band];
  const auto load_band = [&](int row, Band& values) {
#pragma unroll
    for (int i = 0; i < band; ++i) {
      const std::int64_t offset = shared.rows.offsets[row + i];
#pragma unroll
      for (int c = 0; c < columns_per_thread; ++c)
        values[c][i] = __ldg(reinterpret_cast<const T*>(columns[c].address + offset));
    }
  };
  const auto put_constants = [&](int row, Band& values) {
#pragma unroll
    for (int c = 0; c < columns_per_thread; ++c) {
      const unsigned bits = (columns[c].constant_bits | shared.rows.constant_bits(row)) & ((1U << band) - 1);
      if (bits == 0) continue;
#pragma unroll
      for (int i = 0; i < band; ++i) values[c][i] = (bits >> i & 1) != 0 ? work.value : values[c][i];
    }
  };

  unsigned sums[columns_per_thread] = {};
  Band entering;
  for (int row = 0; row < lead; row += band) {
    load_band(row, entering);
    put_constants(row, entering);
#pragma unroll
    for (int i = 0; i < band; ++i) {
#pragma unroll
      for (int c = 0; c < columns_per_thread; ++c) sums[c] += row + i < lead ? entering[c][i] : 0;
    }
  }

  auto& rows = shared.channels[channel].rows;
  load_band(lead, entering);
  for (int row = 0; row < height; row += band) {
    Band leaving;
    load_band(row, leaving);
    put_constants(row + lead, entering);
    put_constants(row, leaving);
    __syncthreads();
#pragma unroll
    for (int c = 0; c < columns_per_thread; ++c) {
#pragma unroll
      for (int i = 0; i < band; ++i) {
        sums[c] += entering[c][i];
        rows[i][padded(pixel) + padded(c * threads_per_channel)] = sums[c];
        sums[c] -= leaving[c][i];
      }
    }
    if (row + band < height) load_band(row + band + lead, entering);
    __syncthreads();
    scan(shared.channels[threadIdx.x / threads_per_channel].rows[threadIdx.x / warp_size % band]);
    __syncthreads();

#pragma unroll 1
    for (int p = pixel; p < width; p += threads_per_channel) {
      const auto sum = [&](int i, int from, int to) {
        using Sum = std::conditional_t<std::is_signed_v<T>, int, unsigned>;
        return static_cast<float>(static_cast<Sum>(rows[i][padded(p + to)] - rows[i][padded(p + from)]));
      };
      float means[band];
#pragma unroll
      for (int i = 0; i < band; ++i) means[i] = work.weight * sum(i, 0, work.summable);
#pragma unroll 1
      for (int from = work.summable; sizeof(T) > 1 && from < work.x.size; from += work.summable) {
#pragma unroll
        for (int i = 0; i < band; ++i) {
          means[i] = fmaf(work.weight, sum(i, from, min(from + work.summable, work.x.size)), means[i]);
        }
      }
      store_line(out + (p - pixel) * work.x.map.out_stride, work.y.map.out_stride, work.batch.out_type, means,
                 height - row);
    }
    out += band * work.y.map.out_stride;
  }
}

class IntegerBox final : public UnaryKernel {
 public:
  explicit IntegerBox(const Step& step) : step_(step), passes_(std::get<Passes>(step.rule)) {
    switch (step.in_type) {
      case DType::uint8: kernel_ = box_kernel<std::uint8_t>; break;
      case DType::int8: kernel_ = box_kernel<std::int8_t>; break;
      case DType::uint16: kernel_ = box_kernel<std::uint16_t>; break;
      default: kernel_ = box_kernel<std::int16_t>;
    }
    for (int channels = 1; channels <= most_channels && BoxShared::bytes(channels) <= max_shared_bytes(); ++channels) {
      resident_by_channels_.push_back(resident_blocks(reinterpret_cast<const void*>(kernel_),
                                                      channels * threads_per_channel, BoxShared::bytes(channels)));
    }
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const MeanAxis y = mean_axis(step_, slot_y, in, out);
    const MeanAxis x = mean_axis(step_, slot_x, in, out);
    const int channels = interleaved_channels(in, out, static_cast<int>(resident_by_channels_.size()));
    const auto [batch, tiles] = tile_layout(in, out, {slot_y}, channels, pixels - x.size, warp_size);
    const std::int64_t blocks = batch.size * tiles.count;
    const auto [chunk, chunks] = best_chunks({y.map.out.size(), y.size / 3 + band, band, tuning::longest_chunk}, blocks,
                                             resident_by_channels_[channels - 1]);
    const int summable = size_of(step_.in_type) == 1 ? x.size : std::min(x.size, (1 << 16) / y.size);
    launch(kernel_, {blocks * chunks, channels * threads_per_channel, BoxShared::bytes(channels), queue.stream},
           {batch, tiles, y, x, static_cast<int>(passes_.value), 1.0F / static_cast<float>(y.size * x.size), summable,
            chunk, chunks});
  }

 private:
  Step step_;
  Passes passes_;
  void (*kernel_)(BoxWork) = nullptr;
  std::vector<std::int64_t> resident_by_channels_;
};

bool takes(const Step& step) {
  const auto sizes = exact_mean_sizes(step);
  return sizes && sizes->second >= tuning::integer_box_from && sizes->second <= largest_size;
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<IntegerBox>(step); }

}  // namespace

const Family integer_box{takes, prepare};

}  // namespace tamis::cuda
