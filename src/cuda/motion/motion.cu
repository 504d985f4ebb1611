#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/device/small_results.cuh"
#include "cuda/motion/motion.hpp"
#include "cuda/runtime/runtime.hpp"
#include "plan/motion/motion_toolkit.hpp"

namespace tamis::cuda {

namespace {

constexpr int motion_threads = 256;
/// For the kernel in which one block takes a whole tile.
constexpr int tile_threads = 1024;
constexpr int map_rows = motion_threads / warp_size;
/// A few slopes are cut into parts until there are about this many blocks.
constexpr std::int64_t slope_blocks = 512;

/// A block takes a rectangle of one plane, and each warp a row of it.
template <class Map>
__global__ void __launch_bounds__(motion_threads)
    map_volumes(const __grid_constant__ Map map, unsigned across, unsigned down, unsigned planes) {
  const unsigned strip = blockIdx.x / across;
  const unsigned plane = strip / down;
  const Triple place{map.out.begin[0] + plane % planes,
                     map.out.begin[1] + std::int64_t{strip % down} * map_rows + threadIdx.x / warp_size,
                     map.out.begin[2] + std::int64_t{blockIdx.x % across} * warp_size + threadIdx.x % warp_size};
  if (place[1] < map.out.end[1] && place[2] < map.out.end[2]) map(plane / planes, place);
}

/// The rows of a tile that one warp takes, all of whose loads are under way together. A block takes a *band* of them.
class WarpRows {
 public:
  static constexpr int count = 8;
  static constexpr int in_band = count * map_rows;

  __device__ WarpRows(const Patch& patch, int height, unsigned band)
      : first(static_cast<int>(band * in_band + threadIdx.x / warp_size * count)) {
    const Fade along_z(patch.lengths[0], patch.leans[0]);
    const Fade along_y(patch.lengths[1], patch.leans[1]);
    int z = first / height;
    int y = first % height;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const bool is_filled = z < patch.lengths[0] && y < patch.lengths[1];
      rows_[i] = is_filled ? patch.first + z * patch.plane_stride + y * patch.row_stride : nullptr;
      weights[i] = along_z(z) * along_y(y);
      y = y + 1 == height ? 0 : y + 1;
      z += y == 0 ? 1 : 0;
    }
  }

  /// Those beyond the patch are missing.
  [[nodiscard]] __device__ std::array<float, count> column(int x, int filled) const {
    std::array<float, count> samples{};
#pragma unroll
    for (int i = 0; i < count; ++i) samples[i] = rows_[i] != nullptr && x < filled ? __ldg(rows_[i] + x) : NAN;
    return samples;
  }

  int first;
  float weights[count];

 private:
  const float* rows_[count];
};

/// The sum of the samples that are present in each band, and their number.
__global__ void __launch_bounds__(motion_threads)
    sum_bands(const Patch* __restrict__ patches, int height, unsigned bands, double2* totals) {
  __shared__ double2 of_warps[map_rows];
  const Patch patch = patches[blockIdx.x / bands];
  const WarpRows rows(patch, height, blockIdx.x % bands);
  double sum = 0;
  int count = 0;
  for (int x = threadIdx.x % warp_size; x < patch.lengths[2]; x += warp_size) {
    for (const float sample : rows.column(x, patch.lengths[2])) {
      sum += is_present(sample) ? sample : 0.0F;
      count += is_present(sample) ? 1 : 0;
    }
  }
  double2 total{sum_in_warp(sum), sum_in_warp(count)};
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = total;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < map_rows; ++warp) total = {total.x + of_warps[warp].x, total.y + of_warps[warp].y};
  totals[blockIdx.x] = total;
}

/// The blocks go backwards, and so begin with what `sum_bands` has left in the cache.
__global__ void __launch_bounds__(motion_threads)
    cut_bands(const Patch* __restrict__ patches, const double2* __restrict__ totals, int depth, int height, int width,
              unsigned bands, float* __restrict__ tiles) {
  const unsigned block = gridDim.x - 1 - blockIdx.x;
  const unsigned tile = block / bands;
  const int lane = threadIdx.x % warp_size;
  double2 total{0, 0};
  for (unsigned band = lane; band < bands; band += warp_size) {
    const double2 more = totals[tile * bands + band];
    total = {total.x + more.x, total.y + more.y};
  }
  const auto mean = static_cast<float>(sum_in_warp(total.x) / fmax(sum_in_warp(total.y), 1.0));

  const Patch patch = patches[tile];
  const WarpRows rows(patch, height, block % bands);
  const Fade along_x(patch.lengths[2], patch.leans[2]);
  float* const out = tiles + (std::int64_t{tile} * depth * height + rows.first) * width;
  for (int x = lane; x < width; x += warp_size) {
    const std::array samples = rows.column(x, patch.lengths[2]);
    const float weight = along_x(x) * patch.scale;
#pragma unroll
    for (int i = 0; i < WarpRows::count; ++i) {
      if (rows.first + i < depth * height)
        out[i * width + x] = is_present(samples[i]) ? (samples[i] - mean) * (rows.weights[i] * weight) : 0;
    }
  }
}

/// A thread takes one coefficient of one pair through all its tiles.
__global__ void __launch_bounds__(motion_threads)
    correlate_tiles(const float2* __restrict__ spectra, int tiles, CrossSpectra sums, bool adds, unsigned across) {
  const std::int64_t n = sums.coefficients();
  const std::int64_t pair = blockIdx.x / across;
  const unsigned i = blockIdx.x % across * motion_threads + threadIdx.x;
  if (i >= n) return;
  CrossPower power = adds ? sums.data[pair * n + i] : CrossPower{};
  spectra += 2 * pair * tiles * n + i;
#pragma unroll 4
  for (int tile = 0; tile < tiles; ++tile, spectra += 2 * n) {
    const float2 a = spectra[0];
    const float2 b = spectra[n];
    power.add(a.x, a.y, b.x, b.y);
  }
  sums.data[pair * n + i] = power;
}

/// Coefficient `index` of a tile's half spectrum.
struct Coefficient {
  __device__ Coefficient(int index, const Triple& lengths, const Displacement& steps) {
    const int columns = static_cast<int>(lengths[2]) / 2 + 1;
    const int row = index / columns;
    const int place[3] = {row / static_cast<int>(lengths[1]), row % static_cast<int>(lengths[1]), index % columns};
    for (int axis = 0; axis < 3; ++axis) {
      const int n = static_cast<int>(lengths[axis]);
      frequency[axis] = (2 * place[axis] > n ? place[axis] - n : place[axis]) * steps[axis];
      squared += frequency[axis] * frequency[axis];
      times *= axis == 2 ? multiplicity(place[axis], n) : fmin(multiplicity(place[axis], n), 1.0);
    }
  }

  Displacement frequency{};
  double squared = 0;
  double times = 1;
};

Displacement frequency_steps(const Triple& lengths) {
  Displacement steps{};
  for (int axis = 0; axis < 3; ++axis) steps[axis] = angular_frequency(1, static_cast<std::int32_t>(lengths[axis]));
  return steps;
}

__global__ void __launch_bounds__(motion_threads)
    whiten_powers(CrossSpectra sums, Displacement steps, float2* spectra, unsigned across) {
  const unsigned i = blockIdx.x % across * motion_threads + threadIdx.x;
  if (i >= sums.coefficients()) return;
  const std::int64_t place = blockIdx.x / across * sums.coefficients() + i;
  const CrossPower power = sums.data[place];
  const float size = hypotf(power.real, power.imaginary);
  const float root = sqrtf(sqrtf(size));
  const auto exponent = static_cast<float>(peak_smoothing * Coefficient(i, sums.lengths, steps).squared);
  const float gain = size > 0 ? expf(-exponent) / (root * root * root) : 0;
  spectra[place] = {power.real * gain, power.imaginary * gain};
}

/// A block searches one correlation.
__global__ void __launch_bounds__(tile_threads)
    search_peaks(const float* correlations, Triple lengths, Displacement* peaks) {
  __shared__ float heights[warp_size];
  __shared__ int places[warp_size];
  const int n = static_cast<int>(product(lengths));
  const float* const correlation = correlations + std::int64_t{blockIdx.x} * n;
  float height = correlation[0];
  int place = 0;
  const auto consider = [&](float other_height, int other_place) {
    if (other_height > height || (other_height == height && other_place < place)) {
      height = other_height;
      place = other_place;
    }
  };
  const auto agree_in_warp = [&] {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      const float other_height = __shfl_xor_sync(whole_warp, height, distance);
      consider(other_height, __shfl_xor_sync(whole_warp, place, distance));
    }
  };
#pragma unroll 8
  for (int i = threadIdx.x; i < n; i += tile_threads) consider(correlation[i], i);
  agree_in_warp();
  if (threadIdx.x % warp_size == 0) {
    heights[threadIdx.x / warp_size] = height;
    places[threadIdx.x / warp_size] = place;
  }
  __syncthreads();
  consider(heights[threadIdx.x % warp_size], places[threadIdx.x % warp_size]);
  agree_in_warp();
  if (threadIdx.x == 0) peaks[blockIdx.x] = refined_peak(correlation, lengths, place);
}

/// A block sums one of the `parts` of one slope. The parts interleave, since a blur leaves work only near frequency 0.
__global__ void __launch_bounds__(motion_threads)
    sum_slopes(CrossSpectra sums, Displacement steps, const Probe* probes, unsigned parts, Slope* slopes) {
  constexpr int warps = motion_threads / warp_size;
  const Probe probe = probes[blockIdx.x / parts / correlation_blurs];
  const double sigma = correlation_blur(blockIdx.x / parts % correlation_blurs);
  const int n = static_cast<int>(sums.coefficients());
  const CrossPower* const powers = sums.data + probe.pair * n;
  Slope slope;
  for (int i = blockIdx.x % parts * motion_threads + threadIdx.x; i < n; i += parts * motion_threads) {
    const Coefficient at(i, sums.lengths, steps);
    const double exponent = at.squared * sigma * sigma;
    if (exponent > blur_cutoff) continue;
    const double phase = at.frequency[0] * probe.at[0] + at.frequency[1] * probe.at[1] + at.frequency[2] * probe.at[2];
    float sine = 0;
    float cosine = 0;
    sincospif(static_cast<float>(phase * std::numbers::inv_pi), &sine, &cosine);
    slope.add(powers[i], at.frequency, at.times * expf(static_cast<float>(-exponent)), cosine, sine);
  }
  slope.pair_with(slope, [](double& own, double same) { own = sum_in_warp(same); });
  Slope* const of_warps = shared_memory<Slope>();
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = slope;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < warps; ++warp)
    slope.pair_with(of_warps[warp], [](double& own, double other) { own += other; });
  slopes[blockIdx.x] = slope;
}

template <class T>
Scratch uploaded(std::span<const T> values, const Queue& queue) {
  Scratch copy = queue.allocate(static_cast<std::int64_t>(values.size_bytes()));
  copy_bytes(values.data(), copy.get(), static_cast<std::int64_t>(values.size_bytes()), queue.stream);
  return copy;
}

class CudaMotion final : public MotionToolkit {
 public:
  /// With its input, a batch stays within what a context keeps from one call to the next.
  [[nodiscard]] std::int64_t batch_bytes() const override { return 640 * mib; }

  void apply(const VolumeMap& map, const Queue& queue) const override {
    std::visit(
        [&]<class Map>(const Map& each) {
          const Volumes& out = each.out;
          const std::int64_t across = ceil_div(out.length(2), warp_size);
          const std::int64_t down = ceil_div(out.length(1), map_rows);
          launch(map_volumes<Map>, {across * down * out.length(0) * out.frames, motion_threads, 0, queue.stream}, each,
                 static_cast<unsigned>(across), static_cast<unsigned>(down), static_cast<unsigned>(out.length(0)));
        },
        map);
  }

  void cut(std::span<const Patch> patches, const Triple& lengths, float* tiles, const Queue& queue) const override {
    const Scratch list = uploaded(patches, queue);
    const auto* const listed = reinterpret_cast<const Patch*>(list.get());
    const auto bands = static_cast<unsigned>(ceil_div(lengths[0] * lengths[1], WarpRows::in_band));
    const Launch how{std::ssize(patches) * bands, motion_threads, 0, queue.stream};
    const Scratch scratch = queue.allocate(how.blocks * std::int64_t{sizeof(double2)});
    auto* const totals = reinterpret_cast<double2*>(scratch.get());
    launch(sum_bands, how, listed, static_cast<int>(lengths[1]), bands, totals);
    launch(cut_bands, how, listed, totals, static_cast<int>(lengths[0]), static_cast<int>(lengths[1]),
           static_cast<int>(lengths[2]), bands, tiles);
  }

  void correlate(const float* spectra, std::int64_t tiles, const CrossSpectra& sums, bool adds,
                 const Queue& queue) const override {
    const std::int64_t across = ceil_div(sums.coefficients(), motion_threads);
    launch(correlate_tiles, {across * sums.pairs, motion_threads, 0, queue.stream},
           reinterpret_cast<const float2*>(spectra), static_cast<int>(tiles), sums, adds,
           static_cast<unsigned>(across));
  }

  void whiten(const CrossSpectra& sums, float* spectra, const Queue& queue) const override {
    const std::int64_t across = ceil_div(sums.coefficients(), motion_threads);
    launch(whiten_powers, {across * sums.pairs, motion_threads, 0, queue.stream}, sums, frequency_steps(sums.lengths),
           reinterpret_cast<float2*>(spectra), static_cast<unsigned>(across));
  }

  [[nodiscard]] std::vector<Displacement> find_peaks(const float* correlations, const Triple& lengths,
                                                     std::int64_t count, const Queue& queue) const override {
    return downloaded<Displacement>(count, queue, [&](Displacement* peaks) {
      launch(search_peaks, {count, tile_threads, 0, queue.stream}, correlations, lengths, peaks);
    });
  }

  [[nodiscard]] std::vector<Slope> find_slopes(const CrossSpectra& sums, std::span<const Probe> probes,
                                               const Queue& queue) const override {
    const std::int64_t count = std::ssize(probes) * correlation_blurs;
    const std::int64_t parts =
        std::min(ceil_div(slope_blocks, count), ceil_div(sums.coefficients(), 4 * motion_threads));
    const Scratch list = uploaded(probes, queue);
    const std::vector<Slope> of_parts = downloaded<Slope>(count * parts, queue, [&](Slope* slopes) {
      launch(sum_slopes, {count * parts, motion_threads, sizeof(Slope) * motion_threads / warp_size, queue.stream},
             sums, frequency_steps(sums.lengths), reinterpret_cast<const Probe*>(list.get()),
             static_cast<unsigned>(parts), slopes);
    });
    std::vector<Slope> slopes(count);
    for (std::int64_t i = 0; i < count * parts; ++i)
      slopes[i / parts].pair_with(of_parts[i], [](double& own, double other) { own += other; });
    return slopes;
  }
};

}  // namespace

const MotionToolkit& motion_toolkit() {
  static const CudaMotion toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
