#include "cpu/deconvolution/deconvolution.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/arithmetic.hpp"
#include "cpu/deconvolution/spectral_rows.hpp"
#include "cpu/simd.hpp"

namespace tamis::cpu {

namespace {

/// The planes of output in a tile, which then stays in the second cache.
constexpr std::int64_t tile_planes = 128;

/// Calls `task(interval)` for parts of [0, count) on all threads.
template <class Task>
void share_out(std::int64_t count, ThreadPool& pool, const Task& task, std::int64_t least_part = 1) {
  const std::int64_t parts = std::min(ceil_div(count, least_part), std::int64_t{4} * pool.threads());
  pool.for_each(parts, [&](std::int64_t i) { task(Interval{count * i / parts, count * (i + 1) / parts}); });
}

template <class T>
T* row_of(const WorkPlanes& work, std::int64_t z, std::int64_t y) {
  return static_cast<T*>(work.samples) + (z * work.rows + y) * work.columns;
}

/// The stage is a copy, so that the compiler knows that no store changes it.
template <LucyStage::Kind kind, class T>
void run_rows(const LucyStage stage, const WorkPlanes& work, Interval rows) {
  const std::int64_t width = work.size[2];
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    T* const samples = row_of<T>(work, row / work.size[1], row % work.size[1]);
    const std::int64_t first = (work.first_plane * work.size[1] + row) * width;
    for (std::int64_t x = 0; x < width; ++x)
      samples[x] = lucy_sample<kind, T>(stage, first + x, lucy_samples<kind, T>(stage, first + x, samples + x));
  }
}

template <class T>
Agreement compare_rows(const Window& earlier, const Window& later, Interval rows) {
  // Sums side by side do not wait for each other.
  constexpr std::int64_t lanes = 4;
  std::array<Agreement, lanes> sums{};
  const Extents size = extents_of(earlier.region());
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    const auto row_in = [&](const Window& window) {
      return reinterpret_cast<const T*>(window.data) + row / size[slot_y] * window.strides[slot_z] +
             row % size[slot_y] * window.strides[slot_y];
    };
    const T* const a = row_in(earlier);
    const T* const b = row_in(later);
    std::int64_t x = 0;
    for (; x + lanes <= size[slot_x]; x += lanes) {
      for (std::int64_t i = 0; i < lanes; ++i) sums[i].add(a[x + i], b[x + i]);
    }
    for (; x < size[slot_x]; ++x) sums[0].add(a[x], b[x]);
  }
  for (std::int64_t i = 1; i < lanes; ++i) sums[0] += sums[i];
  return sums[0];
}

template <class T>
void extend_planes(const WorkPlanes& work, Border along_y, Border along_x, Interval planes) {
  const auto [depth, height, width] = work.size;
  for (std::int64_t z = planes.begin; z < planes.end; ++z) {
    for (std::int64_t x = width; x < work.columns; ++x) {
      const std::int64_t source = index_at_place(x, width, work.columns, along_x);
      for (std::int64_t y = 0; y < height; ++y) {
        row_of<T>(work, z, y)[x] = source == outside ? T(0) : row_of<T>(work, z, y)[source];
      }
    }
    for (std::int64_t y = height; y < work.rows; ++y) {
      const std::int64_t source = index_at_place(y, height, work.rows, along_y);
      if (source == outside) {
        std::fill_n(row_of<T>(work, z, y), work.columns, T(0));
      } else {
        std::copy_n(row_of<T>(work, z, source), work.columns, row_of<T>(work, z, y));
      }
    }
  }
}

/// A strip of coefficients goes through the planes in tiles. The samples are weighed by the real and by the imaginary
/// parts of the weights apart, so that the innermost loop needs no shuffle.
template <class T>
void convolve_strips(const SpectralConvolution& rule, const T* in, T* out, Interval strips) {
  WeighRows* const weigh = TAMIS_FOR_SIMD(weigh_spectral_rows)[sizeof(T) / 8];
  const std::int64_t plane = 2 * rule.coefficients;
  const T sign = rule.adjoint ? -1 : 1;
  std::vector<T> weights(2 * rule.taps * spectral_pitch);
  std::vector<T> tile((std::min(rule.planes, tile_planes) + spectral_rows + rule.taps) * spectral_pitch);
  std::vector<T> sums(2 * spectral_rows * spectral_pitch);
  // One tile's results would overwrite the samples of the next.
  std::vector<T> copy(rule.planes > tile_planes ? rule.planes * std::min(spectral_width, plane) : 0);
  for (std::int64_t strip = strips.begin; strip < strips.end; ++strip) {
    const std::int64_t left = strip * spectral_width;
    const std::int64_t width = std::min(spectral_width, plane - left);
    for (std::int64_t j = 0; j < rule.taps; ++j) {
      const T* const given = static_cast<const T*>(rule.weights) + rule.tap(j) * plane + left;
      T* const real = &weights[2 * j * spectral_pitch];
      T* const imaginary = real + spectral_pitch;
      for (std::int64_t x = 0; x < width; x += 2) {
        real[x] = real[x + 1] = given[x];
        imaginary[x] = imaginary[x + 1] = sign * given[x + 1];
      }
    }
    for (std::int64_t z = 0; z < rule.planes && !copy.empty(); ++z)
      std::copy_n(in + z * plane + left, width, &copy[z * width]);
    for (std::int64_t first = 0; first < rule.planes; first += tile_planes) {
      const std::int64_t planes = std::min(tile_planes, rule.planes - first);
      for (std::int64_t i = 0; i < planes + rule.taps - 1; ++i) {
        const std::int64_t source = rule.source(first + i);
        if (source == outside) {
          std::fill_n(&tile[i * spectral_pitch], width, T(0));
        } else {
          std::copy_n(copy.empty() ? in + source * plane + left : &copy[source * width], width,
                      &tile[i * spectral_pitch]);
        }
      }
      for (std::int64_t z = 0; z < planes; ++z) {
        if (z % spectral_rows == 0) weigh(weights.data(), rule.taps, &tile[z * spectral_pitch], sums.data());
        const T* const by_real = &sums[z % spectral_rows * 2 * spectral_pitch];
        const T* const by_imaginary = by_real + spectral_pitch;
        T* const result = out + (first + z) * plane + left;
        for (std::int64_t x = 0; x < width; x += 2) {
          result[x] = by_real[x] - by_imaginary[x + 1];
          result[x + 1] = by_real[x + 1] + by_imaginary[x];
        }
      }
    }
  }
}

class CpuDeconvolution final : public DeconvolutionToolkit {
 public:
  void run(const LucyStage& stage, const WorkPlanes& work, const Queue& queue) const override {
    with_stage(stage.kind, work.precision, [&]<LucyStage::Kind kind, class T>() {
      share_out(work.size[0] * work.size[1], queue.pool, [&](Interval rows) { run_rows<kind, T>(stage, work, rows); });
    });
  }

  void extend(const WorkPlanes& work, Border along_y, Border along_x, const Queue& queue) const override {
    const auto extend_some = work.precision == DType::float64 ? extend_planes<double> : extend_planes<float>;
    share_out(work.size[0], queue.pool, [&](Interval planes) { extend_some(work, along_y, along_x, planes); });
  }

  void convolve(const SpectralConvolution& rule, const void* in, void* out, const Queue& queue) const override {
    const auto convolve_some = [&](Interval strips) {
      if (rule.precision == DType::float64) {
        convolve_strips(rule, static_cast<const double*>(in), static_cast<double*>(out), strips);
      } else {
        convolve_strips(rule, static_cast<const float*>(in), static_cast<float*>(out), strips);
      }
    };
    share_out(ceil_div(2 * rule.coefficients, spectral_width), queue.pool, convolve_some, 8);
  }

  [[nodiscard]] bool convolves_in_place() const override { return true; }

  [[nodiscard]] Agreement compare(const Window& earlier, const Window& later, const Queue& queue) const override {
    const auto compare_some = earlier.dtype == DType::float64 ? compare_rows<double> : compare_rows<float>;
    const std::int64_t rows = earlier.spans[slot_z].size() * earlier.spans[slot_y].size();
    const std::int64_t parts = std::min<std::int64_t>(rows, 256);
    std::vector<Agreement> sums(parts);
    share_out(parts, queue.pool, [&](Interval some) {
      for (std::int64_t i = some.begin; i < some.end; ++i)
        sums[i] = compare_some(earlier, later, {rows * i / parts, rows * (i + 1) / parts});
    });
    for (std::int64_t i = 1; i < parts; ++i) sums[0] += sums[i];
    return sums[0];
  }
};

}  // namespace

const DeconvolutionToolkit& deconvolution_toolkit() {
  static const CpuDeconvolution toolkit;
  return toolkit;
}

}  // namespace tamis::cpu
