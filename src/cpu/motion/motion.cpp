#include "cpu/motion/motion.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "core/arithmetic.hpp"
#include "plan/motion/motion_toolkit.hpp"

namespace tamis::cpu {
namespace {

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
    for (std::int64_t z = 0; z < lengths[0]; ++z) {
      for (std::int64_t y = 0; y < lengths[1]; ++y) {
        const float* const row = first + z * plane_stride + y * row_stride;
        for (std::int64_t x = 0, width = lengths[2]; x < width; ++x) {
          sums_[x] += is_present(row[x]) ? row[x] : 0.0F;
          counts_[x] += is_present(row[x]) ? 1 : 0;
        }
      }
    }
  }

  /// It is missing if all samples are.
  [[nodiscard]] float mean(std::int64_t begin, std::int64_t end) const {
    double sum = 0;
    std::int64_t count = 0;
    for (std::int64_t x = begin; x < end; ++x) {
      sum += sums_[x];
      count += counts_[x];
    }
    return static_cast<float>(sum / static_cast<double>(count));
  }

 private:
  std::vector<double> sums_;
  std::vector<std::int32_t> counts_;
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
  for (std::int64_t x = 0; x < lengths[2]; x += map.factors[2]) *out++ = totals.mean(x, std::min(x + map.factors[2], lengths[2]));
}

void cut_tile(const Patch& patch, const Triple& lengths, float* tile) {
  const auto [depth, height, width] = patch.lengths;
  const float mean = ColumnTotals(patch.first, patch.plane_stride, patch.row_stride, {depth, height, width}).mean(0, width);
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
      const float weight = along_z(z) * along_y(y);
      for (std::int32_t x = 0; x < filled; ++x) {
        const float sample = (row[x] - mean) * (weight * weights[x]);
        tile[x] = is_present(row[x]) ? sample : 0;
      }
    }
  }
}

/// What an index along one axis of a half spectrum brings to the weight and the phase of its coefficients.
struct AxisFactor {
  double frequency;
  /// The square of the frequency times the blur's variance.
  double exponent;
  double weight;
  std::complex<double> turn;
};

std::array<std::vector<AxisFactor>, 3> axis_factors(const Triple& lengths, double variance, const Displacement& at) {
  std::array<std::vector<AxisFactor>, 3> factors;
  for (int axis = 0; axis < 3; ++axis) {
    const auto n = static_cast<std::int32_t>(lengths[axis]);
    const std::complex<double> step = std::polar(1.0, angular_frequency(1, n) * at[axis]);
    std::complex<double> turn = 1;
    for (std::int32_t i = 0; i < half_spectrum(lengths)[axis]; ++i) {
      const double frequency = angular_frequency(i, n);
      const double exponent = frequency * frequency * variance;
      // A negative frequency mirrors a positive one.
      const AxisFactor* const mirror = 2 * i > n ? &factors[axis][n - i] : nullptr;
      factors[axis].push_back(mirror != nullptr ? AxisFactor{frequency, exponent, mirror->weight, std::conj(mirror->turn)}
                                                : AxisFactor{frequency, exponent, std::exp(-exponent), turn});
      turn *= step;
    }
  }
  return factors;
}

Slope slope_of(const CrossSpectra& sums, const Probe& probe, double sigma) {
  auto factors = axis_factors(sums.lengths, sigma * sigma, probe.at);
  for (int axis = 0; axis < 3; ++axis) {
    for (std::int32_t i = 0; i < std::ssize(factors[axis]); ++i) {
      const double times = multiplicity(i, static_cast<std::int32_t>(sums.lengths[axis]));
      factors[axis][i].weight *= axis == 2 ? times : std::min(times, 1.0);
    }
  }
  const CrossPower* row = sums.data + probe.pair * sums.coefficients();
  Slope slope;
  for (const AxisFactor& z : factors[0]) {
    for (const AxisFactor& y : factors[1]) {
      const std::complex<double> turn = z.turn * y.turn;
      for (std::size_t i = 0; i < factors[2].size(); ++i) {
        const AxisFactor& x = factors[2][i];
        if (z.exponent + y.exponent + x.exponent > blur_cutoff) break;
        slope.add(row[i], {z.frequency, y.frequency, x.frequency}, z.weight * y.weight * x.weight,
                  turn.real() * x.turn.real() - turn.imag() * x.turn.imag(),
                  turn.real() * x.turn.imag() + turn.imag() * x.turn.real());
      }
      row += factors[2].size();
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
      const std::int64_t count = std::min(run, n - first);
      CrossPower* __restrict const powers = sums.data + pair * n + first;
      if (!adds) std::fill_n(powers, count, CrossPower{});
      for (std::int64_t tile = 0; tile < tiles; ++tile) {
        const float* const a = spectra + 2 * (2 * (pair * tiles + tile) * n + first);
        const float* const b = a + 2 * n;
        for (std::int64_t i = 0; i < count; ++i) powers[i].add(a[2 * i], a[2 * i + 1], b[2 * i], b[2 * i + 1]);
      }
    });
  }

  void whiten(const CrossSpectra& sums, float* spectra, const Queue& queue) const override {
    const auto factors = axis_factors(sums.lengths, peak_smoothing, {});
    const Triple half = half_spectrum(sums.lengths);
    share_rows(queue, sums.pairs * half[0] * half[1], half[2], [&](std::int64_t row) {
      const double weight = factors[0][row / half[1] % half[0]].weight * factors[1][row % half[1]].weight;
      for (std::int64_t x = 0, i = row * half[2]; x < half[2]; ++x, ++i) {
        const std::complex<double> power(sums.data[i].real, sums.data[i].imaginary);
        const auto size = static_cast<float>(std::sqrt(power.real() * power.real() + power.imag() * power.imag()));
        const float root = std::sqrt(std::sqrt(size));
        const float gain = size > 0 ? static_cast<float>(weight * factors[2][x].weight) / (root * root * root) : 0;
        spectra[2 * i] = sums.data[i].real * gain;
        spectra[2 * i + 1] = sums.data[i].imaginary * gain;
      }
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
