#include "cpu/motion/motion.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "core/arithmetic.hpp"
#include "cpu/motion/motion_rows.hpp"
#include "cpu/simd.hpp"
#include "plan/motion/motion_toolkit.hpp"

namespace tamis::cpu {
namespace {

const MotionRows& row_loops() {
  static const MotionRows& loops = TAMIS_FOR_SIMD(motion_rows);
  return loops;
}

/// The outputs of a task, which take far longer than handing it to a thread.
constexpr std::int64_t motion_task_samples = 4096;

/// Calls `task(i)` for each row i of that width, in tasks of a few rows.
void share_rows(const Queue& queue, std::int64_t rows, std::int64_t width,
                const std::function<void(std::int64_t)>& task) {
  const std::int64_t batch = ceil_div(motion_task_samples, width);
  queue.pool.for_each(ceil_div(rows, batch), [&](std::int64_t number) {
    for (std::int64_t row = number * batch; row < std::min(rows, (number + 1) * batch); ++row) task(row);
  });
}

// A copy of the map stays in registers, since no store to an image can change it.
template <class Map>
[[gnu::flatten]] void map_row(const Map& given, std::int64_t frame, Triple place) {
  const Map map = given;
  for (; place[2] < map.out.end[2]; ++place[2]) map(frame, place);
}

/// For each column of a box, the sum of the samples that are present, and their number.
class ColumnTotals {
 public:
  ColumnTotals(const float* first, std::int64_t plane_stride, std::int64_t row_stride, const Triple& lengths)
      : sums_(lengths[2]), counts_(lengths[2]) {
    constexpr std::int64_t together = 4;
    for (std::int64_t z = 0; z < lengths[0]; ++z) {
      for (std::int64_t y = 0; y < lengths[1]; y += together) {
        row_loops().add_present(first + z * plane_stride + y * row_stride, row_stride,
                                std::min(together, lengths[1] - y), lengths[2], sums_.data(), counts_.data());
      }
    }
  }

  /// It is missing if all samples are.
  [[nodiscard]] float mean(std::int64_t begin, std::int64_t end) const {
    double sum = 0;
    double count = 0;
    for (std::int64_t x = begin; x < end; ++x) {
      sum += sums_[x];
      count += counts_[x];
    }
    return static_cast<float>(sum / count);
  }

 private:
  std::vector<double> sums_;
  std::vector<float> counts_;
};

/// Whole rows at a time, which go through vectors.
void map_row(const BlockMeans& map, std::int64_t frame, const Triple& place) {
  Triple first{};
  Triple lengths{map.factors[0], map.factors[1], map.factors[2] * map.out.length(2)};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = place[axis] * map.factors[axis];
    lengths[axis] = std::min(lengths[axis], map.in.end[axis] - first[axis]);
  }
  const ColumnTotals totals(map.in.at(frame, first), map.in.plane_stride, map.in.row_stride, lengths);
  float* out = map.out.at(frame, place);
  for (std::int64_t x = 0; x < lengths[2]; x += map.factors[2])
    *out++ = totals.mean(x, std::min(x + map.factors[2], lengths[2]));
}

void cut_tile(const Patch& patch, const Triple& lengths, float* tile) {
  const auto [depth, height, width] = patch.lengths;
  const float mean =
      ColumnTotals(patch.first, patch.plane_stride, patch.row_stride, {depth, height, width}).mean(0, width);
  const Fade along_z(depth, patch.leans[0]);
  const Fade along_y(height, patch.leans[1]);
  const Fade along_x(width, patch.leans[2]);
  std::vector<float> weights(width);
  for (std::int32_t x = 0; x < width; ++x) weights[x] = along_x(x) * patch.scale;
  for (std::int32_t z = 0; z < lengths[0]; ++z) {
    for (std::int32_t y = 0; y < lengths[1]; ++y, tile += lengths[2]) {
      const std::int32_t filled = z < depth && y < height ? width : 0;
      std::fill(tile + filled, tile + lengths[2], 0.0F);
      if (filled == 0) continue;
      const float* const row = patch.first + z * patch.plane_stride + y * patch.row_stride;
      row_loops().fade(row, filled, mean, along_z(z) * along_y(y), weights.data(), tile);
    }
  }
}

/// What the indices along one axis of a half spectrum bring to the weights and the phases of its coefficients.
struct AxisFactors {
  AxisFactors(const Triple& lengths, int axis, double variance, double displacement) {
    const auto n = static_cast<std::int32_t>(lengths[axis]);
    const std::complex<double> step = std::polar(1.0, angular_frequency(1, n) * displacement);
    std::complex<double> turn = 1;
    for (std::int32_t i = 0; i < half_spectrum(lengths)[axis]; ++i, turn *= step) {
      // A negative frequency mirrors a positive one.
      const bool mirrors = 2 * i > n;
      const double frequency = frequencies.emplace_back(angular_frequency(i, n));
      weights.push_back(mirrors ? weights[n - i] : std::exp(-frequency * frequency * variance));
      cosines.push_back(mirrors ? cosines[n - i] : turn.real());
      sines.push_back(mirrors ? -sines[n - i] : turn.imag());
    }
  }

  [[nodiscard]] std::complex<double> turn_at(std::int64_t i) const { return {cosines[i], sines[i]}; }

  std::vector<double> frequencies;
  std::vector<double> weights;
  std::vector<double> cosines;
  std::vector<double> sines;
};

void add_row(Slope& slope, const RowMoments& row, double along_z, double along_y, double weight) {
  const std::array frequency{along_z, along_y};
  slope.height += weight * row.real[0];
  for (int i = 0; i < 2; ++i) {
    slope.gradient[i] += weight * frequency[i] * row.imaginary[0];
    for (int j = 0; j <= i; ++j)
      slope.curvature[Slope::entry(i, j)] += weight * frequency[i] * frequency[j] * row.real[0];
    slope.curvature[Slope::entry(2, i)] += weight * frequency[i] * row.real[1];
  }
  slope.gradient[2] += weight * row.imaginary[1];
  slope.curvature[Slope::entry(2, 2)] += weight * row.real[2];
  slope.scatter += weight * weight * row.scatter;
  slope.fixed_energy += weight * row.fixed_energy;
  slope.moving_energy += weight * row.moving_energy;
}

Slope slope_of(const CrossSpectra& sums, const Probe& probe, double sigma) {
  const auto counted = [&](int axis) {
    AxisFactors factors(sums.lengths, axis, sigma * sigma, probe.at[axis]);
    for (std::int32_t i = 0; i < std::ssize(factors.weights); ++i) {
      const double times = multiplicity(i, static_cast<std::int32_t>(sums.lengths[axis]));
      factors.weights[i] *= axis == 2 ? times : std::min(times, 1.0);
    }
    return factors;
  };
  const AxisFactors z = counted(0);
  const AxisFactors y = counted(1);
  const AxisFactors x = counted(2);
  const ColumnFactors columns{x.frequencies.data(), x.weights.data(), x.cosines.data(), x.sines.data()};
  const CrossPower* row = sums.data + probe.pair * sums.coefficients();
  Slope slope;
  for (std::int64_t k = 0; k < sums.lengths[0]; ++k) {
    for (std::int64_t j = 0; j < sums.lengths[1]; ++j, row += x.weights.size()) {
      const double squared = z.frequencies[k] * z.frequencies[k] + y.frequencies[j] * y.frequencies[j];
      const double spare = blur_cutoff / (sigma * sigma) - squared;
      if (spare < 0) continue;
      const std::int64_t width = std::ranges::upper_bound(x.frequencies, std::sqrt(spare)) - x.frequencies.begin();
      const std::complex<double> turn = z.turn_at(k) * y.turn_at(j);
      const double weight = z.weights[k] * y.weights[j];
      RowMoments moments{};
      std::int64_t i =
          row_loops().sum_moments(&row->real, width, columns, {squared, turn.real(), turn.imag()}, shading, moments);
      add_row(slope, moments, z.frequencies[k], y.frequencies[j], weight);
      for (; i < width; ++i) {
        const std::complex<double> own = turn * x.turn_at(i);
        slope.add(row[i], {z.frequencies[k], y.frequencies[j], x.frequencies[i]}, weight * x.weights[i], own.real(),
                  own.imag());
      }
    }
  }
  return slope;
}

class CpuMotion final : public MotionToolkit {
 public:
  [[nodiscard]] std::int64_t batch_bytes() const override { return 64 * mib; }

  void apply(const VolumeMap& map, const Queue& queue) const override {
    std::visit(
        [&](const auto& each) {
          const Volumes& out = each.out;
          const std::int64_t rows = out.length(0) * out.length(1);
          share_rows(queue, out.frames * rows, out.length(2), [&](std::int64_t row) {
            map_row(each, row / rows,
                    {out.begin[0] + row % rows / out.length(1), out.begin[1] + row % out.length(1), out.begin[2]});
          });
        },
        map);
  }

  void cut(std::span<const Patch> patches, const Triple& lengths, float* tiles, const Queue& queue) const override {
    share_rows(queue, std::ssize(patches), product(lengths),
               [&](std::int64_t i) { cut_tile(patches[i], lengths, tiles + i * product(lengths)); });
  }

  void correlate(const float* spectra, std::int64_t tiles, const CrossSpectra& sums, bool adds,
                 const Queue& queue) const override {
    constexpr std::int64_t run = 1024;
    const std::int64_t n = sums.coefficients();
    const std::int64_t runs = ceil_div(n, run);
    share_rows(queue, sums.pairs * runs, run * tiles, [&](std::int64_t task) {
      const std::int64_t pair = task / runs;
      const std::int64_t first = task % runs * run;
      // Few enough at a time for the processor to foresee the reads.
      constexpr std::int64_t together = 4;
      for (std::int64_t tile = 0; tile < tiles; tile += together) {
        row_loops().add_powers(spectra + 2 * (2 * (pair * tiles + tile) * n + first), 2 * n,
                               std::min(together, tiles - tile), std::min(run, n - first), adds || tile > 0,
                               &sums.data[pair * n + first].real);
      }
    });
  }

  void whiten(const CrossSpectra& sums, float* spectra, const Queue& queue) const override {
    const auto weights = [&](int axis) {
      const AxisFactors factors(sums.lengths, axis, peak_smoothing, 0);
      return std::vector<float>(factors.weights.begin(), factors.weights.end());
    };
    const std::array along{weights(0), weights(1), weights(2)};
    const Triple half = half_spectrum(sums.lengths);
    share_rows(queue, sums.pairs * half[0] * half[1], half[2], [&](std::int64_t row) {
      row_loops().whiten(&sums.data[row * half[2]].real, half[2],
                         along[0][row / half[1] % half[0]] * along[1][row % half[1]], along[2].data(),
                         spectra + 2 * row * half[2]);
    });
  }

  [[nodiscard]] std::vector<Displacement> find_peaks(const float* correlations, const Triple& lengths,
                                                     std::int64_t count, const Queue& queue) const override {
    std::vector<Displacement> peaks(count);
    share_rows(queue, count, product(lengths), [&](std::int64_t i) {
      const float* const first = correlations + i * product(lengths);
      peaks[i] = refined_peak(first, lengths, std::max_element(first, first + product(lengths)) - first);
    });
    return peaks;
  }

  [[nodiscard]] std::vector<Slope> find_slopes(const CrossSpectra& sums, std::span<const Probe> probes,
                                               const Queue& queue) const override {
    std::vector<Slope> slopes(probes.size() * correlation_blurs);
    share_rows(queue, std::ssize(slopes), sums.coefficients(), [&](std::int64_t i) {
      slopes[i] =
          slope_of(sums, probes[i / correlation_blurs], correlation_blur(static_cast<int>(i % correlation_blurs)));
    });
    return slopes;
  }
};

}  // namespace

const MotionToolkit& motion_toolkit() {
  static const CpuMotion toolkit;
  return toolkit;
}

}  // namespace tamis::cpu
