#include <algorithm>
#include <type_traits>

#include "cuda/deconvolution/deconvolution.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/device/small_results.cuh"

namespace tamis::cuda {

namespace {

constexpr int block_threads = 256;
constexpr int block_warps = block_threads / warp_size;

/// A warp takes a piece of a row, with that many samples for each thread.
constexpr int stage_samples = 8;
constexpr int piece_length = warp_size * stage_samples;

template <LucyStage::Kind kind, class T>
__global__ void __launch_bounds__(block_threads) stage_kernel(LucyStage stage, WorkPlanes work, std::int64_t pieces) {
  const std::int64_t piece = std::int64_t{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  const std::int64_t row = piece / pieces;
  if (row >= work.size[0] * work.size[1]) return;
  const std::int64_t first = piece % pieces * piece_length + threadIdx.x % warp_size;
  const std::int64_t z = row / work.size[1];
  T* const samples = static_cast<T*>(work.samples) + (row + z * (work.rows - work.size[1])) * work.columns;
  // The arrays may overlap for all that the compiler knows, so every load comes before the first store.
  const std::int64_t start = (work.first_plane * work.size[1] + row) * work.size[2];
  LucySamples<T> old[stage_samples] = {};
#pragma unroll
  for (int i = 0; i < stage_samples; ++i) {
    const std::int64_t x = first + i * warp_size;
    if (x < work.size[2]) old[i] = lucy_samples<kind, T>(stage, start + x, samples + x);
  }
#pragma unroll
  for (int i = 0; i < stage_samples; ++i) {
    const std::int64_t x = first + i * warp_size;
    if (x < work.size[2]) samples[x] = lucy_sample<kind, T>(stage, start + x, old[i]);
  }
}

/// Enough to fill any GPU. It is the same on all, and so is the order of the sums.
constexpr std::int64_t compare_blocks = 1024;

/// The warps take the rows in turn, and each gives its own sums.
template <class T>
__global__ void __launch_bounds__(block_threads)
    compare_kernel(const T* __restrict__ earlier, Extents earlier_strides, const T* __restrict__ later,
                   Extents later_strides, Extents size, Agreement* sums) {
  const unsigned warp = blockIdx.x * block_warps + threadIdx.x / warp_size;
  Agreement sum;
  for (std::int64_t row = warp; row < size[slot_z] * size[slot_y]; row += gridDim.x * block_warps) {
    const std::int64_t z = row / size[slot_y];
    const std::int64_t y = row % size[slot_y];
    const T* const a = earlier + z * earlier_strides[slot_z] + y * earlier_strides[slot_y];
    const T* const b = later + z * later_strides[slot_z] + y * later_strides[slot_y];
#pragma unroll 4
    for (std::int64_t x = threadIdx.x % warp_size; x < size[slot_x]; x += warp_size) sum.add(a[x], b[x]);
  }
  sum = {sum_in_warp(sum.product), sum_in_warp(sum.square)};
  if (threadIdx.x % warp_size == 0) sums[warp] = sum;
}

/// A thread for each sample around the block: first those beside its rows, and then the whole rows.
template <class T>
__global__ void __launch_bounds__(block_threads)
    extend_kernel(WorkPlanes work, Border along_y, Border along_x, std::int64_t blocks_per_plane) {
  const auto [depth, height, width] = work.size;
  const std::int64_t margin = work.columns - width;
  const std::int64_t i = blockIdx.x % blocks_per_plane * block_threads + threadIdx.x;
  const std::int64_t below = i - height * margin;
  const std::int64_t y = below < 0 ? i / margin : height + below / work.columns;
  const std::int64_t x = below < 0 ? width + i % margin : below % work.columns;
  if (y >= work.rows) return;
  T* const plane = static_cast<T*>(work.samples) + blockIdx.x / blocks_per_plane * work.rows * work.columns;
  const std::int64_t row = index_at_place(y, height, work.rows, along_y);
  const std::int64_t column = index_at_place(x, width, work.columns, along_x);
  plane[y * work.columns + x] = row == outside || column == outside ? T(0) : plane[row * work.columns + column];
}

template <class T>
using Complex = std::conditional_t<std::is_same_v<T, float>, float2, double2>;

/// Lanes take neighbouring coefficients, and warps neighbouring runs of planes, which share their loads in the cache.
/// A thread keeps as many planes of the input in registers as it makes, and loads one more for each tap.
template <class T, int run>
__global__ void __launch_bounds__(block_threads)
    spectral_kernel(SpectralConvolution rule, const Complex<T>* __restrict__ in, Complex<T>* __restrict__ out,
                    std::int64_t runs) {
  static_assert(warp_size % run == 0);
  const std::int64_t warp = std::int64_t{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  const int lane = threadIdx.x % warp_size;
  const std::int64_t wanted = warp / runs * warp_size + lane;
  const std::int64_t coefficient = std::min(wanted, rule.coefficients - 1);
  const std::int64_t first = warp % runs * run;
  // The border costs more than a tap, so the lanes share out finding the next 32 planes.
  const auto find_from = [&](std::int64_t i) { return rule.source(first + i + lane) * rule.coefficients; };
  std::int64_t found = find_from(0);
  const auto plane = [&, column = in + coefficient](int finder) {
    const std::int64_t offset = __shfl_sync(whole_warp, found, finder);
    return offset < 0 ? Complex<T>{0, 0} : __ldg(column + offset);
  };
  const auto* weights = static_cast<const Complex<T>*>(rule.weights) + rule.tap(0) * rule.coefficients + coefficient;
  const std::int64_t weight_step = (rule.tap(1) - rule.tap(0)) * rule.coefficients;
  const T sign = rule.adjoint ? -1 : 1;
  Complex<T> window[run];
  Complex<T> sums[run] = {};
#pragma unroll
  for (int i = 0; i < run - 1; ++i) window[i] = plane(i);
  const auto add_taps = [&](std::int64_t base, int count) {
    const auto finder = static_cast<int>(base & (warp_size - 1));
    if (finder == 0) found = find_from(base + run - 1);
    Complex<T> next[run];
    Complex<T> weight[run];
#pragma unroll
    for (int j = 0; j < run; ++j, weights += weight_step) {
      if (j >= count) break;
      next[j] = plane(finder + j);
      weight[j] = __ldg(weights);
    }
#pragma unroll
    for (int j = 0; j < run; ++j) {
      if (j >= count) break;
      window[(j + run - 1) % run] = next[j];
      const T real = weight[j].x;
      const T imaginary = sign * weight[j].y;
#pragma unroll
      for (int z = 0; z < run; ++z) {
        const Complex<T> sample = window[(j + z) % run];
        sums[z].x = fma(real, sample.x, fma(-imaginary, sample.y, sums[z].x));
        sums[z].y = fma(real, sample.y, fma(imaginary, sample.x, sums[z].y));
      }
    }
  };
  std::int64_t base = 0;
  for (; base + run <= rule.taps; base += run) add_taps(base, run);
  if (base < rule.taps) add_taps(base, static_cast<int>(rule.taps - base));
  if (wanted != coefficient) return;
#pragma unroll
  for (int z = 0; z < run; ++z) {
    if (first + z < rule.planes) out[(first + z) * rule.coefficients + coefficient] = sums[z];
  }
}

template <class T>
void launch_spectral(const SpectralConvolution& rule, const void* in, void* out, Stream stream) {
  constexpr int long_run = 8;
  const bool is_flat = rule.planes == 1;
  const std::int64_t runs = ceil_div(rule.planes, long_run);
  const std::int64_t warps = runs * ceil_div(rule.coefficients, warp_size);
  launch(is_flat ? spectral_kernel<T, 1> : spectral_kernel<T, long_run>,
         {ceil_div(warps, block_warps), block_threads, 0, stream}, rule, static_cast<const Complex<T>*>(in),
         static_cast<Complex<T>*>(out), runs);
}

class CudaDeconvolution final : public DeconvolutionToolkit {
 public:
  void run(const LucyStage& stage, const WorkPlanes& work, const Queue& queue) const override {
    const std::int64_t pieces = ceil_div(work.size[2], piece_length);
    const Launch how{ceil_div(work.size[0] * work.size[1] * pieces, block_warps), block_threads, 0, queue.stream};
    with_stage(stage.kind, work.precision,
               [&]<LucyStage::Kind kind, class T>() { launch(stage_kernel<kind, T>, how, stage, work, pieces); });
  }

  void extend(const WorkPlanes& work, Border along_y, Border along_x, const Queue& queue) const override {
    const std::int64_t blocks = ceil_div(work.rows * work.columns - work.size[1] * work.size[2], block_threads);
    if (blocks == 0) return;
    launch(work.precision == DType::float64 ? extend_kernel<double> : extend_kernel<float>,
           {blocks * work.size[0], block_threads, 0, queue.stream}, work, along_y, along_x, blocks);
  }

  void convolve(const SpectralConvolution& rule, const void* in, void* out, const Queue& queue) const override {
    (rule.precision == DType::float64 ? launch_spectral<double> : launch_spectral<float>)(rule, in, out, queue.stream);
  }

  [[nodiscard]] bool convolves_in_place() const override { return false; }

  [[nodiscard]] Agreement compare(const Window& earlier, const Window& later, const Queue& queue) const override {
    const Extents size = extents_of(earlier.region());
    const std::int64_t blocks = std::min(ceil_div(size[slot_z] * size[slot_y], block_warps), compare_blocks);
    const auto sum_as = [&]<class T>(T /*type*/, Agreement* sums) {
      launch(compare_kernel<T>, {blocks, block_threads, 0, queue.stream}, reinterpret_cast<const T*>(earlier.data),
             earlier.strides, reinterpret_cast<const T*>(later.data), later.strides, size, sums);
    };
    const std::vector<Agreement> of_warps = downloaded<Agreement>(blocks * block_warps, queue, [&](Agreement* sums) {
      earlier.dtype == DType::float64 ? sum_as(double{}, sums) : sum_as(float{}, sums);
    });
    Agreement all;
    for (const Agreement& each : of_warps) all += each;
    return all;
  }
};

}  // namespace

const DeconvolutionToolkit& deconvolution_toolkit() {
  static const CudaDeconvolution toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
