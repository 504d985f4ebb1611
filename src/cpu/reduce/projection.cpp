// Projections. Lines that lie along memory are taken one by one; the others side by side, as the lanes of vectors.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/reduce/reduce_kernels.hpp"
#include "cpu/reduce/tuning.hpp"
#include "cpu/rows/items.hpp"
#include "cpu/rows/rows.hpp"
#include "plan/statistics/line_statistic.hpp"
#include "plan/statistics/walk.hpp"

namespace tamis::cpu {

namespace {

/// Neighbouring lines, and where their results go. Distances are in bytes.
struct LineBundle {
  const std::byte* in;
  std::byte* out;
  Walk::Dimension across;
  std::int64_t length;
  std::int64_t pitch;

  [[nodiscard]] bool goes_one_by_one() const {
    return length >= tuning::long_line && (std::abs(pitch) < across.stride.in || across.count < 4);
  }
};

/// The largest sample has the least of the falling keys. A NaN has the least key only in a line of nothing else.
template <class Bits>
void project_extremes(const LineBundle& lines, const KeyCode& code, DType dtype) {
  constexpr std::int64_t size = sizeof(Bits);
  constexpr std::int64_t most = tuning::projected_bytes / size;
  const ReduceKeyKernels& kernels = key_kernels(dtype);
  const auto [width, stride] = lines.across;
  alignas(64) std::array<Bits, most> keys;
  alignas(64) std::array<std::byte, tuning::projected_bytes> buffer;
  const auto dense = [&](const std::byte* from, std::int64_t step, std::int64_t count) {
    if (step == size) return from;
    copy_items(from, step, buffer.data(), size, count, size);
    return static_cast<const std::byte*>(buffer.data());
  };
  std::fill_n(keys.begin(), width, std::numeric_limits<Bits>::max());
  auto* const least = reinterpret_cast<std::byte*>(keys.data());
  if (lines.goes_one_by_one()) {
    for (std::int64_t x = 0; x < width; ++x) {
      for (std::int64_t i = 0; i < lines.length; i += most) {
        const std::int64_t some = std::min(most, lines.length - i);
        const std::byte* const samples = dense(lines.in + x * stride.in + i * lines.pitch, lines.pitch, some);
        keys[x] = std::min(keys[x], static_cast<Bits>(kernels.extremes(code, samples, some).least));
      }
    }
  } else if (stride.in == size) {
    kernels.lower(code, lines.in, lines.pitch, lines.length, least, width);
  } else {
    for (std::int64_t i = 0; i < lines.length; ++i) {
      kernels.lower(code, dense(lines.in + i * lines.pitch, stride.in, width), 0, 1, least, width);
    }
  }
  std::transform(keys.begin(), keys.begin() + width, keys.begin(), [code](Bits key) { return code.bits(key); });
  copy_items(least, size, lines.out, stride.other, width, size);
}

constexpr std::int64_t summed_lines = tuning::projected_bytes / 16;
using LineValues = std::array<double, summed_lines>;

void sum_one_by_one(const LineBundle& lines, Statistic statistic, DType dtype, LineValues& results) {
  with_sample_type(dtype, [&]<class T>(T) {
    using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
    for (std::int64_t x = 0; x < lines.across.count; ++x) {
      results[x] = line_statistic(statistic, lines.length, [&](std::int64_t i) -> Number {
        return *reinterpret_cast<const T*>(lines.in + x * lines.across.stride.in + i * lines.pitch);
      });
    }
  });
}

void sum_side_by_side(const LineBundle& lines, Statistic statistic, DType dtype, LineValues& results) {
  const ReduceKernels& kernels = reduce_kernels();
  const std::int64_t width = lines.across.count;
  alignas(64) LineValues values;
  alignas(64) LineValues others;
  const auto row = [&](std::int64_t i) {
    load_row(lines.in + i * lines.pitch, {dtype, lines.across.stride.in / size_of(dtype)}, width,
             reinterpret_cast<std::byte*>(values.data()), DType::float64);
    return values.data();
  };
  std::fill_n(results.begin(), width, 0);
  std::fill_n(others.begin(), width, statistic == Statistic::argmax ? std::numeric_limits<double>::quiet_NaN() : 0);
  for (std::int64_t i = 0; i < lines.length; ++i) {
    if (statistic == Statistic::argmax) {
      kernels.keep_larger(row(i), static_cast<double>(i), others.data(), results.data(), width);
    } else {
      kernels.add_numbers(row(i), results.data(), others.data(), width);
    }
  }
  if (statistic == Statistic::argmax || statistic == Statistic::sum) return;
  for (std::int64_t x = 0; x < width; ++x) results[x] /= others[x];
  if (statistic == Statistic::mean) return;
  alignas(64) LineValues squares;
  std::fill_n(squares.begin(), width, 0);
  for (std::int64_t i = 0; i < lines.length; ++i) kernels.add_deviations(row(i), results.data(), squares.data(), width);
  for (std::int64_t x = 0; x < width; ++x) results[x] = std::sqrt(squares[x] / others[x]);
}

class ProjectionKernel final : public UnaryKernel {
 public:
  explicit ProjectionKernel(const Step& step)
      : rule_(std::get<Projection>(step.rule)),
        length_(step.in_extents[rule_.slot]),
        is_extreme_(keeps_samples(rule_)) {}

 private:
  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const Walk walk = walk_of(in, &out, out.region());
    const Walk::Dimension along = walk.along();
    const std::int64_t widest = is_extreme_ ? tuning::projected_bytes / size_of(in.dtype) : summed_lines;
    // Few lines are cut finer, so that every thread has some.
    const std::int64_t width = std::min(widest, round_up(ceil_div(walk.size(), queue.pool.threads()), 64));
    const std::int64_t pieces = ceil_div(along.count, width);
    const std::int64_t together = ceil_div(tuning::reduce_task_samples, std::min(width, along.count) * length_);
    queue.pool.for_each(ceil_div(walk.rows * pieces, together), [&](std::int64_t task) {
      for (std::int64_t i = task * together; i < std::min((task + 1) * together, walk.rows * pieces); ++i) {
        const Walk::Offsets row = walk.row_start(i / pieces);
        const std::int64_t x = i % pieces * width;
        project({walk.in + row.in + x * along.stride.in,
                 walk.other + row.other + x * along.stride.other,
                 {std::min(width, along.count - x), along.stride},
                 length_,
                 in.strides[rule_.slot] * size_of(in.dtype)},
                in.dtype, out.dtype);
      }
    });
  }

  void project(const LineBundle& lines, DType from, DType to) const {
    if (is_extreme_) {
      const KeyCode code = rule_.statistic == Statistic::max ? falling_key_code(from) : key_code(from);
      return with_bits(from, [&]<class Bits>(Bits) { project_extremes<Bits>(lines, code, from); });
    }
    // In float64, 64-bit integers that differ could tie.
    const bool needs_own_type = rule_.statistic == Statistic::argmax && is_integer(from) && size_of(from) == 8;
    alignas(64) LineValues results;
    (lines.goes_one_by_one() || needs_own_type ? sum_one_by_one : sum_side_by_side)(lines, rule_.statistic, from,
                                                                                    results);
    store_row(reinterpret_cast<const std::byte*>(results.data()), DType::float64, lines.across.count, lines.out,
              {to, lines.across.stride.other / size_of(to)});
  }

  Projection rule_;
  std::int64_t length_;
  bool is_extreme_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_projection(const Step& step) { return std::make_unique<ProjectionKernel>(step); }

}  // namespace tamis::cpu
