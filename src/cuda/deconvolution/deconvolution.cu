#include <algorithm>
#include <type_traits>

#include "cuda/deconvolution/deconvolution.hpp"
#include "cuda/device/launch.cuh"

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
  constexpr bool reads_work = kind != LucyStage::Kind::start && kind != LucyStage::Kind::resume;
  T values[stage_samples] = {};
  T data[stage_samples] = {};
  T estimate[stage_samples] = {};
  T previous[stage_samples] = {};
#pragma unroll
  for (int i = 0; i < stage_samples; ++i) {
    const std::int64_t x = first + i * warp_size;
    if (x >= work.size[2]) continue;
    const std::int64_t at = row * work.size[2] + x;
    if (reads_work) values[i] = samples[x];
    if (reads_data(kind)) data[i] = static_cast<const T*>(stage.data)[at];
    if (reads_estimate(kind)) estimate[i] = static_cast<const T*>(stage.estimate)[at];
    if (kind == LucyStage::Kind::multiply && stage.previous != nullptr)
      previous[i] = static_cast<const T*>(stage.previous)[at];
  }
#pragma unroll
  for (int i = 0; i < stage_samples; ++i) {
    const std::int64_t x = first + i * warp_size;
    if (x < work.size[2])
      samples[x] = lucy_sample<kind, T>(stage, row * work.size[2] + x, {values[i], data[i], estimate[i], previous[i]});
  }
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

/// The planes of output for each thread. It keeps as many of the input in registers, and loads one for each tap.
constexpr int thread_planes = 8;

/// Lanes take neighbouring coefficients, and warps neighbouring runs of planes, which share their loads in the cache.
template <class T>
__global__ void __launch_bounds__(block_threads)
    spectral_kernel(SpectralConvolution rule, const Complex<T>* __restrict__ in, Complex<T>* __restrict__ out,
                    int runs) {
  const std::int64_t warp = std::int64_t{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  const std::int64_t coefficient = warp / runs * warp_size + threadIdx.x % warp_size;
  if (coefficient >= rule.coefficients) return;
  const std::int64_t first = warp % runs * thread_planes;
  const auto plane = [&](std::int64_t i) {
    const std::int64_t source = rule.source(first + i);
    return source == outside ? Complex<T>{0, 0} : in[source * rule.coefficients + coefficient];
  };
  const auto* __restrict__ const weights = static_cast<const Complex<T>*>(rule.weights) + coefficient;
  const T sign = rule.adjoint ? -1 : 1;
  Complex<T> window[thread_planes];
  Complex<T> sums[thread_planes] = {};
#pragma unroll
  for (int i = 0; i < thread_planes - 1; ++i) window[i] = plane(i);
  for (std::int64_t base = 0; base < rule.taps; base += thread_planes) {
    Complex<T> next[thread_planes];
    Complex<T> weight[thread_planes];
#pragma unroll
    for (int j = 0; j < thread_planes; ++j) {
      if (base + j >= rule.taps) break;
      next[j] = plane(base + j + thread_planes - 1);
      weight[j] = weights[rule.tap(base + j) * rule.coefficients];
    }
#pragma unroll
    for (int j = 0; j < thread_planes; ++j) {
      if (base + j >= rule.taps) break;
      window[(j + thread_planes - 1) % thread_planes] = next[j];
      const T real = weight[j].x;
      const T imaginary = sign * weight[j].y;
#pragma unroll
      for (int z = 0; z < thread_planes; ++z) {
        const Complex<T> sample = window[(j + z) % thread_planes];
        sums[z].x = fma(real, sample.x, fma(-imaginary, sample.y, sums[z].x));
        sums[z].y = fma(real, sample.y, fma(imaginary, sample.x, sums[z].y));
      }
    }
  }
#pragma unroll
  for (int z = 0; z < thread_planes; ++z) {
    if (first + z < rule.planes) out[(first + z) * rule.coefficients + coefficient] = sums[z];
  }
}

template <class T>
void launch_spectral(const SpectralConvolution& rule, const void* in, void* out, Stream stream) {
  const std::int64_t runs = ceil_div(rule.planes, thread_planes);
  const std::int64_t warps = runs * ceil_div(rule.coefficients, warp_size);
  launch(spectral_kernel<T>, {ceil_div(warps, block_warps), block_threads, 0, stream}, rule,
         static_cast<const Complex<T>*>(in), static_cast<Complex<T>*>(out), static_cast<int>(runs));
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
};

}  // namespace

const DeconvolutionToolkit& deconvolution_toolkit() {
  static const CudaDeconvolution toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
