// Small boxes on bytes along y and x, a word of four at a time.
//
// Each lane marches down one word of a row, and takes the words that follow it from its neighbours. A dot product with
// a mask adds up what one word gives to one window. These sums run on down the column, and a box is the difference
// between two of them, of which the older waits in shared memory.
#include <algorithm>
#include <tuple>

#include "cuda/device/marching.cuh"
#include "cuda/kernels.hpp"
#include "cuda/mean/mean_axis.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

constexpr int warps = 4;
constexpr int threads = warps * warp_size;
constexpr int word_bytes = 4;
constexpr int band = 8;

using Rows = RowTable<tuning::small_box_chunk + tuning::small_box_size + 2 * band>;

struct SmallBoxWork {
  Batch batch;
  RowTiles tiles;
  MeanAxis y;
  MeanAxis x;
  /// Byte b of masks[w][i] is 1 if the window of sample i of a word holds sample b of the word that is w further on.
  unsigned masks[tuning::small_box_words][word_bytes];
  /// In each byte.
  unsigned constant;
  float weight;
  /// The words that a warp stores.
  int advance;
  /// Whether the samples of a row lie side by side.
  bool in_is_dense;
  bool out_is_dense;
  int chunk;
  unsigned chunks;
};

/// The words that hold the windows of one word.
constexpr std::int64_t words_for(std::int64_t size, int channels) {
  return 1 + ceil_div((size - 1) * channels, word_bytes);
}

__device__ __forceinline__ unsigned misalignment(const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) % word_bytes;
}

/// A lane's word of the input, in any row.
class WordSource {
 public:
  /// It begins with sample `first` of the pixels `inputs`, which may be a word before them. No others are read.
  __device__ WordSource(const SmallBoxWork& work, const std::byte* base, Interval inputs, int first) {
    const int channels = work.tiles.channels;
    const auto pixel_at = [&](int sample) { return inputs.begin + pixel_of(sample + 8 * channels, channels) - 8; };
    const auto is_held = [&](std::int64_t pixel) {
      return inputs.contains(pixel) && work.x.map.in.first.contains(pixel);
    };
    is_dense_ =
        work.in_is_dense && is_held(pixel_at(first + 1 - word_bytes)) && is_held(pixel_at(first + 2 * word_bytes - 1));
#pragma unroll
    for (int i = 0; i < word_bytes; ++i) {
      const std::int64_t pixel = pixel_at(first + i);
      const int channel = first + i - static_cast<int>(pixel - inputs.begin) * channels;
      const Column column(base + channel * work.tiles.channel_stride.in,
                          inputs.contains(pixel) ? work.x.map.in_offset(pixel) : 0);
      addresses_[i] = column.address;
      constant_bits_ |= (column.constant_bits & 0xff) << 8 * i;
    }
  }

  template <bool in_step>
  __device__ __forceinline__ void load(const std::int64_t* offsets, unsigned constant, unsigned (&words)[band]) const {
    if (is_dense_) {
#pragma unroll
      for (int r = 0; r < band; ++r) {
        const unsigned skipped = misalignment(addresses_[0] + (in_step ? 0 : offsets[r]));
        const auto* const aligned = reinterpret_cast<const unsigned*>(addresses_[0] - skipped + offsets[r]);
        words[r] = __funnelshift_r(__ldg(aligned), __ldg(aligned + 1), 8 * skipped);
      }
      return;
    }
#pragma unroll
    for (int r = 0; r < band; ++r) {
      unsigned word = 0;
#pragma unroll
      for (int i = 0; i < word_bytes; ++i) {
        word |= unsigned{__ldg(reinterpret_cast<const std::uint8_t*>(addresses_[i] + offsets[r]))} << 8 * i;
      }
      words[r] = (word & ~constant_bits_) | (constant & constant_bits_);
    }
  }

 private:
  const std::byte* addresses_[word_bytes];
  unsigned constant_bits_ = 0;
  /// Whether two aligned words that hold this one can be read.
  bool is_dense_;
};

/// A lane's word of the output, in any row. Every lane of the warp calls `store`.
class WordTarget {
 public:
  /// It begins with sample `first` of a row of `width` samples. The lane before has the word before.
  __device__ WordTarget(const SmallBoxWork& work, int first, int width, bool stores) : work_(work), first_(first) {
    stores_words_ = stores && work.out_is_dense && first >= word_bytes && first + word_bytes <= width;
    const bool needs_samples = stores && (!stores_words_ || first + 2 * word_bytes > width);
    samples_ = needs_samples ? min(width - first, word_bytes) : 0;
  }

  template <bool in_step>
  __device__ __forceinline__ void store(std::byte* row, const unsigned (&words)[band], int count) const {
    const std::int64_t stride = work_.y.map.out_stride;
    std::byte* address = row + first_;
#pragma unroll
    for (int r = 0; r < band; ++r, address += stride) {
      // This stores the aligned word that its own begins in, and leaves the rest to the next lane.
      const unsigned early = misalignment(in_step ? row : address);
      const unsigned word = __funnelshift_l(__shfl_up_sync(whole_warp, words[r], 1), words[r], 8 * early);
      if (stores_words_ && r < count) *reinterpret_cast<unsigned*>(address - early) = word;
    }
#pragma unroll 1
    for (int i = 0; i < samples_; ++i) {
      const int pixel = pixel_of(first_ + i, work_.tiles.channels);
      const int channel = first_ + i - pixel * work_.tiles.channels;
      address = row + pixel * work_.x.map.out_stride + channel * work_.tiles.channel_stride.out;
#pragma unroll
      for (int r = 0; r < band; ++r, address += stride) {
        if (r < count) *address = static_cast<std::byte>(words[r] >> 8 * i);
      }
    }
  }

 private:
  const SmallBoxWork& work_;
  int first_;
  bool stores_words_;
  /// Those that it stores one by one: at the ends of a row, or all along one that is not dense.
  int samples_;
};

struct alignas(16) Sums {
  unsigned of[word_bytes];
};

/// The means of the rows between two running sums, as a word.
__device__ __forceinline__ unsigned means(const Sums& newer, const Sums older, float weight) {
  unsigned bits[word_bytes];
#pragma unroll
  for (int i = 0; i < word_bytes; ++i) {
    // The floats from 2^23 on are the integers in their low bits, which converts both ways.
    const float raised = __uint_as_float(newer.of[i] - older.of[i] + __float_as_uint(0x1p23F));
    bits[i] = __float_as_uint(fmaf(raised, weight, -0x1p23F * weight) + 0x1p23F);
  }
  return __byte_perm(__byte_perm(bits[0], bits[1], 0x40), __byte_perm(bits[2], bits[3], 0x40), 0x5410);
}

/// With `in_step`, all rows are whole words apart, and so share their misalignment.
template <int words, bool in_step>
__global__ void __launch_bounds__(threads, 8) small_box_kernel(const __grid_constant__ SmallBoxWork work) {
  Rows& rows = *shared_memory<Rows>();
  const auto [tile, chunk, item] = work.tiles.place(blockIdx.x, work.chunks);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t top = work.y.map.out.begin + std::int64_t{chunk} * work.chunk;
  const int height = clipped(work.chunk, work.y.map, top);
  // Whole bands come before the first result. Whatever their first rows hold cancels.
  const int lead = round_up(work.y.size, band);
  rows.fill(work.y.map, top - work.y.anchor + work.y.size - 1 - lead, lead + height + band, work.y.reach(top, height));
  __syncthreads();

  // Samples are counted from the start of the output's row. Lane 0 only lends its word to lane 1.
  const int pixels = static_cast<int>(work.x.map.out.size());
  const int width = pixels * work.tiles.channels;
  const int lane = threadIdx.x % warp_size;
  const int warp_first = (tile * warps + threadIdx.x / warp_size) * work.advance * word_bytes;
  if (warp_first >= width) return;
  const int first = warp_first + (lane - 1) * word_bytes;
  const WordSource source(work, work.batch.in + offsets.in, work.x.reach(work.x.map.out.begin, pixels), first);
  const WordTarget target(work, first, width, lane > 0 && lane <= work.advance);

  Sums* const ring = reinterpret_cast<Sums*>(&rows + 1);
  int place = threadIdx.x;
  Sums sums{};
  for (int row = 0; row < lead + height; row += band) {
    unsigned values[band];
    source.load<in_step>(rows.offsets + row, work.constant, values);
    if (const unsigned constant_rows = rows.constant_bits(row) % (1U << band)) {
#pragma unroll
      for (int r = 0; r < band; ++r) values[r] = (constant_rows >> r & 1) != 0 ? work.constant : values[r];
    }
#pragma unroll
    for (unsigned& value : values) {
#pragma unroll
      for (int w = 0; w < words; ++w) {
        const unsigned word = w == 0 ? value : __shfl_down_sync(whole_warp, value, w);
#pragma unroll
        for (int i = 0; i < word_bytes; ++i) sums.of[i] = __dp4a(word, work.masks[w][i], sums.of[i]);
      }
      value = means(sums, ring[place], work.weight);
      ring[place] = sums;
      place += place < (work.y.size - 1) * threads ? threads : (1 - work.y.size) * threads;
    }
    if (row < lead) continue;
    target.store<in_step>(work.batch.out + offsets.out + work.y.map.out_offset(top + row - lead), values,
                          lead + height - row);
  }
}

template <bool in_step>
auto kernel_for(std::int64_t words) {
  if (words <= 3) return words <= 2 ? small_box_kernel<2, in_step> : small_box_kernel<3, in_step>;
  return words <= 5 ? small_box_kernel<5, in_step> : small_box_kernel<tuning::small_box_words, in_step>;
}

class SmallBox final : public UnaryKernel {
 public:
  explicit SmallBox(const Step& step) : step_(step) {
    const auto size_along = [&](Slot slot) { return taps_of(*std::get<Passes>(step.rule).along[slot]); };
    const std::int64_t words = words_for(size_along(slot_x), interleaved_channels(step));
    kernel_ = kernel_for<false>(words);
    in_step_kernel_ = kernel_for<true>(words);
    shared_bytes_ = sizeof(Rows) + size_along(slot_y) * threads * sizeof(Sums);
    resident_ = resident_blocks(reinterpret_cast<const void*>(kernel_), threads, shared_bytes_);
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    SmallBoxWork work{.y = mean_axis(step_, slot_y, in, out), .x = mean_axis(step_, slot_x, in, out)};
    const int channels = interleaved_channels(in, out, interleaved_channels(step_));
    for (int i = 0; i < word_bytes; ++i) {
      for (int sample = i; sample < i + work.x.size * channels; sample += channels) {
        work.masks[sample / word_bytes][i] |= 1U << 8 * (sample % word_bytes);
      }
    }
    work.constant = static_cast<unsigned>(std::get<Passes>(step_.rule).value) * 0x01010101;
    work.weight = 1.0F / static_cast<float>(work.y.size * work.x.size);
    work.advance = warp_size - static_cast<int>(words_for(work.x.size, channels));
    const auto is_dense = [&](const Window& window) {
      return window.strides[slot_x] == channels && (channels == 1 || window.strides[slot_c] == 1);
    };
    work.in_is_dense = is_dense(in);
    work.out_is_dense = is_dense(out);

    // Warps share out the samples of a row, whichever pixels they are of.
    const int pixels = static_cast<int>(work.x.map.out.size());
    const TileLayout layout = tile_layout(in, out, {slot_y}, channels, pixels, 1);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    work.tiles.count = static_cast<unsigned>(ceil_div(pixels * channels, warps * work.advance * word_bytes));
    const std::int64_t blocks = work.batch.size * work.tiles.count;
    const std::int64_t height = work.y.map.out.size();
    std::tie(work.chunk, work.chunks) =
        best_chunks({height, work.y.size + band, band, tuning::small_box_chunk}, blocks, resident_);
    const bool in_step = (work.y.map.in_stride | work.y.map.out_stride) % word_bytes == 0;
    launch(in_step ? in_step_kernel_ : kernel_, {blocks * work.chunks, threads, shared_bytes_, queue.stream}, work);
  }

 private:
  Step step_;
  void (*kernel_)(SmallBoxWork) = nullptr;
  void (*in_step_kernel_)(SmallBoxWork) = nullptr;
  std::int64_t shared_bytes_ = 0;
  std::int64_t resident_ = 0;
};

bool takes(const Step& step) {
  const auto sizes = exact_mean_sizes(step);
  return sizes && step.in_type == DType::uint8 && step.out_type == DType::uint8 &&
         sizes->second <= tuning::small_box_size && step.in_extents[slot_x] < INT32_MAX / 8 &&
         words_for(sizes->second, interleaved_channels(step)) <= tuning::small_box_words;
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<SmallBox>(step); }

}  // namespace

const Family small_box{takes, prepare};

}  // namespace tamis::cuda
